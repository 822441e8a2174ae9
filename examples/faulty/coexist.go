package main

var coexistTraits = map[string]trait{}
