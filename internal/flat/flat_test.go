package flat_test

import (
	"math"
	"reflect"
	"testing"
	"testing/quick"

	"github.com/google/go-cmp/cmp"

	"github.com/smfarm/smfarm/internal/flat"
)

type sample struct {
	Text   string `json:"text"`
	Flag   bool
	Counts [3]int64
	Inner  struct {
		Share float64
		Kind  uint8
	}
}

func TestRoundTrip(t *testing.T) {
	codec := flat.New[sample](nil)
	same := func(want sample) bool {
		var got sample
		return codec.Decode(codec.Append(nil, &want), &got) == nil && got == want
	}
	if err := quick.Check(same, nil); err != nil {
		t.Error(err)
	}
}

func TestReaderFollowsNames(t *testing.T) {
	type later struct {
		Added  int
		Counts [2]int64
		Inner  struct{ Share float64 }
	}
	old := sample{Text: "gone", Flag: true, Counts: [3]int64{1, -2, 3}}
	old.Inner.Share = math.Pi
	writer := flat.New[sample](flat.Labels{reflect.TypeFor[[3]int64](): func(i int) string { return "abc"[i : i+1] }})
	reader := flat.New[later](flat.Labels{reflect.TypeFor[[2]int64](): func(i int) string { return "cb"[i : i+1] }})

	var got later
	if err := reader.Reader(writer.Layout()).Decode(writer.Append(nil, &old), &got); err != nil {
		t.Fatal(err)
	}
	want := later{Counts: [2]int64{3, -2}}
	want.Inner.Share = math.Pi
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDamageIsAnError(t *testing.T) {
	codec := flat.New[sample](nil)
	data := codec.Append(nil, &sample{Text: "some text", Counts: [3]int64{1 << 40}})
	for size := range data {
		if codec.Decode(data[:size], new(sample)) == nil {
			t.Errorf("decoded the first %d of %d bytes", size, len(data))
		}
	}
	if codec.Decode(append(data, 0), new(sample)) == nil {
		t.Error("decoded with a byte too many")
	}
}
