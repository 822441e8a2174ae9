package main

// The tests read this file, and never run it.
var settings = []string{"health-probe-bind-address", "metrics-bind-address", "ENABLE_WEBHOOKS"}
