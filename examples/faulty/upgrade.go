package main

var upgradeTraits = map[string]trait{}
