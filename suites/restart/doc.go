// Package restart checks that an operator neither repeats nor misses work when it is restarted.
package restart
