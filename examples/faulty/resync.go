package main

var resyncTraits = map[string]trait{}
