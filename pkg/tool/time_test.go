package tool_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

func TestAnyISO8601TimeWithAZoneIsRead(t *testing.T) {
	for _, text := range []string{
		"2027-01-31T12:30:00Z", "2027-01-31t12:30z", "2027-01-31 13:30:00.000+01:00", "2027-01-31T13:30+0100", "2027-01-31T07:30:00,0-05", "20270131T123000Z",
		"2027-01-31T18+05:30", "2027-01-31T12.5Z", "2027-031T12:30Z", "2027-W04-7T12:30Z", "2027-01-30T24:00-12:30", "1801398600000",
	} {
		assert.Equal(t, "2027-01-31T12:30:00.000Z", cardano.Must[tool.Time](text).String(), text)
	}
	for _, text := range []string{"2027-01-31T12:30:00", "2027-01-31", "2027-02-30T12:30Z", "2027-01-31T12:60Z", "2027-01-31T25:00Z", "2027-W54-1T00Z", "tomorrow"} {
		assert.ErrorContains(t, new(tool.Time).UnmarshalText([]byte(text)), "with its zone", text)
	}
}

func FuzzTime(f *testing.F) {
	f.Add("2027-01-31T13:30:00.25+01:00")
	f.Fuzz(func(t *testing.T, text string) {
		var read tool.Time
		if expected, err := time.Parse(time.RFC3339, text); read.UnmarshalText([]byte(text)) == nil && err == nil {
			require.WithinDuration(t, expected, time.Time(read), time.Nanosecond)
		}
	})
}

func TestNullInQuotesIsAbsentUnlessItCanBeText(t *testing.T) {
	var got arguments
	require.NoError(t, tool.Decode([]byte(`{"amount":1,"kind":"null","tags":"null","assets":"null","extra":"null","force":"null","limit":"null","note":"null"}`), &got))
	assert.Equal(t, arguments{Amount: 1_000_000, Kind: "Lock", Note: new("null"), Paging: tool.Paging{Limit: 20}}, got)
}
