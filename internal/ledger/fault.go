package ledger

import (
	"fmt"
	"reflect"
)

// fault says why no run can have written the entry on that line, or returns "".
func (e Entry) fault(line, watches int) string {
	switch {
	case e.Seq != line:
		return fmt.Sprintf("this is entry %d, so lines are missing, doubled or out of order", e.Seq)
	case e.kinds() != 1:
		return fmt.Sprintf("an entry has one kind, and this has %d", e.kinds())
	case e.Header != nil && line > 1:
		return "a second header"
	case e.Response != nil && (e.Response.Request < 1 || e.Response.Request >= line):
		return fmt.Sprintf("it answers line %d, which does not come before it", e.Response.Request)
	}
	for _, watch := range e.watches() {
		if watch < 0 || watch >= watches {
			return fmt.Sprintf("it names watch %d, which the header lacks", watch)
		}
	}
	return ""
}

// kinds counts by reflection, so that no new kind can be forgotten here.
func (e Entry) kinds() int {
	count, fields := 0, reflect.ValueOf(e)
	for i := range fields.NumField() {
		if field := fields.Field(i); field.Kind() == reflect.Pointer && !field.IsNil() {
			count++
		}
	}
	return count
}

func (e Entry) watches() []int {
	switch {
	case e.Copy != nil:
		return []int{e.Copy.Watch}
	case e.Evidence != nil:
		return []int{e.Evidence.Watch}
	case e.Version != nil:
		return e.Version.Matches
	}
	return nil
}
