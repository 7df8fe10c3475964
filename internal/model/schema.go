package model

import "encoding/json"

// A Schema is the part of JSON Schema that structured output needs.
type Schema struct {
	Type                 string     `json:"type"`
	Properties           Properties `json:"properties,omitempty"`
	Required             []string   `json:"required,omitempty"`
	AdditionalProperties *bool      `json:"additionalProperties,omitempty"`
	Items                *Schema    `json:"items,omitempty"`
	Enum                 []float64  `json:"enum,omitempty"`
	// MaxLength and MaxItems keep a small model from running on until it is cut
	// off. They are left out for a server that does not know them.
	MaxLength int `json:"maxLength,omitempty"`
	MaxItems  int `json:"maxItems,omitempty"`
}

// A Property is a named field of an object.
type Property struct {
	Name   string
	Schema Schema
}

// Properties keep their order, which is the order in which a model writes them.
type Properties []Property

// MarshalJSON writes the properties as one object.
func (properties Properties) MarshalJSON() ([]byte, error) {
	object := []byte{'{'}
	for i, property := range properties {
		member, err := json.Marshal(map[string]Schema{property.Name: property.Schema})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			object = append(object, ',')
		}
		object = append(object, member[1:len(member)-1]...)
	}
	return append(object, '}'), nil
}

// Object returns the schema of an object with just these properties, as strict modes demand.
func Object(properties ...Property) Schema {
	schema := Schema{Type: "object", Properties: properties, AdditionalProperties: new(false)}
	for _, property := range properties {
		schema.Required = append(schema.Required, property.Name)
	}
	return schema
}

func (s Schema) unbounded() Schema {
	s.MaxLength, s.MaxItems = 0, 0
	if s.Items != nil {
		s.Items = new(s.Items.unbounded())
	}
	properties := s.Properties
	s.Properties = nil
	for _, property := range properties {
		s.Properties = append(s.Properties, Property{property.Name, property.Schema.unbounded()})
	}
	return s
}
