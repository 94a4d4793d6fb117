package workload_test

import (
	"context"
	"fmt"
	"log"

	"github.com/smfarm/smfarm/simcore/workload"
)

func ExampleWorkload_Check() {
	w, err := workload.Load("histogram", "")
	if err != nil {
		log.Fatal(err)
	}
	report, err := w.Check(context.Background(), nil)
	if err != nil {
		log.Fatal(err)
	}
	bins := report.Buffers[1]
	fmt.Println(bins.Count, "bins hold", bins.Sum, "values, with", len(bins.Differences), "differences")
	// Output: 256 bins hold 196608 values, with 0 differences
}
