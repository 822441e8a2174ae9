package main

var readsTraits = map[string]trait{}
