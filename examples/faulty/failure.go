package main

var failureTraits = map[string]trait{}
