package main

var churnTraits = map[string]trait{}
