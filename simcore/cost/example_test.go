package cost_test

import (
	"fmt"
	"log"

	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/preset"
)

// How many smaller or larger SMs fit in the area of an H100's?
func ExampleModel_SMsWithin() {
	chip, err := preset.Load("h100")
	if err != nil {
		log.Fatal(err)
	}
	model := cost.Default()
	budget := model.Area(chip.Config).Chip
	for _, schedulers := range []int{2, 4, 8} {
		design := chip.Config
		design.Schedulers = schedulers
		fmt.Printf("%d schedulers: %.1f mm² an SM, %d SMs\n", schedulers, model.Area(design).SM, model.SMsWithin(design, budget))
	}
	// Output:
	// 2 schedulers: 2.4 mm² an SM, 178 SMs
	// 4 schedulers: 3.4 mm² an SM, 132 SMs
	// 8 schedulers: 5.5 mm² an SM, 86 SMs
}
