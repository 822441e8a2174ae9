package main

var collisionTraits = map[string]trait{}
