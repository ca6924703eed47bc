package tool

import (
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// field is a struct field as its tags describe it.
type field struct {
	name     string
	index    []int
	typ      reflect.Type
	optional bool
	doc      string
	enum     []string
	fallback string
	min, max *int64
}

var fieldCache sync.Map // reflect.Type to []field

func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if !f.IsExported() || name == "" || name == "-" {
			continue
		}
		described := field{
			name: name, index: f.Index, typ: f.Type,
			doc: f.Tag.Get("doc"), fallback: f.Tag.Get("default"),
			min: bound(f.Tag.Get("min")), max: bound(f.Tag.Get("max")),
		}
		described.optional = options != "" || described.fallback != ""
		if enum := f.Tag.Get("enum"); enum != "" {
			described.enum = strings.Split(enum, ",")
		}
		fields = append(fields, described)
	}
	fieldCache.Store(t, fields)
	return fields
}

func bound(tag string) *int64 {
	n, err := strconv.ParseInt(tag, 10, 64)
	if err != nil {
		return nil
	}
	return &n
}
