package cost

import (
	"cmp"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
)

// coefficients mirrors coefficients.yaml, which gives each one's meaning and source.
type coefficients struct {
	Area     areas             `yaml:"area_um2"`
	Energy   energies          `yaml:"energy_pj"`
	Idle     idlePowers        `yaml:"idle"`
	Doubling doublingLatencies `yaml:"doubling_latency"`
	Clock    clockSlopes       `yaml:"clock"`
	Nodes    nodes             `yaml:"nodes"`
}

// A coefficient is a float64 that a file cannot make negative or absurd.
type coefficient float64

func (c *coefficient) UnmarshalNode(n input.Node) error {
	const most = 1e12
	var value float64
	if err := n.Decode(&value); err != nil {
		return err
	}
	if value < 0 || value > most {
		return n.Errorf("%s is out of range: 0 to %g", n.Text, most)
	}
	*c = coefficient(value)
	return nil
}

type areas struct {
	FP32Lane         coefficient `yaml:"fp32_lane"`
	IntLane          coefficient `yaml:"int_lane"`
	IntOnFP32Lane    coefficient `yaml:"int_on_fp32_lane"`
	FP64Lane         coefficient `yaml:"fp64_lane"`
	SFULane          coefficient `yaml:"sfu_lane"`
	TensorFMA        coefficient `yaml:"tensor_fma"`
	BranchLane       coefficient `yaml:"branch_lane"`
	LSULane          coefficient `yaml:"lsu_lane"`
	TextureLane      coefficient `yaml:"texture_lane"`
	Pipeline         coefficient `yaml:"pipeline"`
	IssuePort        coefficient `yaml:"issue_port"`
	OperandCollector coefficient `yaml:"operand_collector"`
	WarpSlot         coefficient `yaml:"warp_slot"`
	WarpOrdering     coefficient `yaml:"warp_ordering"`
	ThreadSlot       coefficient `yaml:"thread_slot"`
	BlockSlot        coefficient `yaml:"block_slot"`
	Barrier          coefficient `yaml:"barrier"`
	Crosspoint       coefficient `yaml:"crosspoint"`
	RegisterPort     coefficient `yaml:"register_port"`
	RegisterBank     coefficient `yaml:"register_bank"`
	UniformDatapath  coefficient `yaml:"uniform_datapath"`
	RegisterBit      coefficient `yaml:"register_bit"`
	SmallFileBit     coefficient `yaml:"small_file_bit"`
	SRAMBit          coefficient `yaml:"sram_bit"`
	L1TagsPerKB      coefficient `yaml:"l1_tags_per_kb"`
	SharedMapPerKB   coefficient `yaml:"shared_map_per_kb"`
	Bank             coefficient `yaml:"bank"`
	QueueEntry       coefficient `yaml:"queue_entry"`
	AccessEntry      coefficient `yaml:"access_entry"`
	AsyncEntry       coefficient `yaml:"async_entry"`
	OperandBuffer    coefficient `yaml:"operand_buffer"`
	CopyEngine       coefficient `yaml:"copy_engine"`
	CopyByte         coefficient `yaml:"copy_byte_per_cycle"`
	RegisterMap      coefficient `yaml:"register_map"`
	ClusterByte      coefficient `yaml:"cluster_byte"`
	MulticastByte    coefficient `yaml:"multicast_byte"`
	L2Bit            coefficient `yaml:"l2_bit"`
	L2BytePerCycle   coefficient `yaml:"l2_byte_per_cycle"`
	SMPortByte       coefficient `yaml:"sm_port_byte"`
	DRAMGBps         coefficient `yaml:"dram_gbps"`
}

type energies struct {
	FP32Op       coefficient `yaml:"fp32_op"`
	IntOp        coefficient `yaml:"int_op"`
	FP64Op       coefficient `yaml:"fp64_op"`
	SFUOp        coefficient `yaml:"sfu_op"`
	TensorFMA    coefficient `yaml:"tensor_fma"`
	Address      coefficient `yaml:"address"`
	Fetch        coefficient `yaml:"fetch"`
	Issue        coefficient `yaml:"issue"`
	IssuePerWarp coefficient `yaml:"issue_per_warp"`
	Operand      coefficient `yaml:"operand"`
	Crossbar     coefficient `yaml:"crossbar"`
	BankPass     coefficient `yaml:"bank_pass"`
	CopyByte     coefficient `yaml:"copy_byte"`
	ClusterByte  coefficient `yaml:"cluster_byte"`
	L2Byte       coefficient `yaml:"l2_byte"`
	DRAMByte     coefficient `yaml:"dram_byte"`
}

type idlePowers struct {
	LeakageWPerMM2  coefficient `yaml:"leakage_w_per_mm2"`
	ClockWPerMM2GHz coefficient `yaml:"clock_w_per_mm2_ghz"`
	DRAMWPerGBps    coefficient `yaml:"dram_w_per_gbps"`
}

type doublingLatencies struct {
	Arithmetic coefficient `yaml:"arithmetic"`
	Control    coefficient `yaml:"control"`
	SRAM       coefficient `yaml:"sram"`
	L2         coefficient `yaml:"l2"`
}

type clockSlopes struct {
	VoltageSlope coefficient `yaml:"voltage_slope"`
	AreaSlope    coefficient `yaml:"area_slope"`
}

type node struct {
	NM         coefficient `yaml:"nm"`
	Logic      coefficient `yaml:"logic"`
	SRAM       coefficient `yaml:"sram"`
	Energy     coefficient `yaml:"energy"`
	Leakage    coefficient `yaml:"leakage"`
	DRAMArea   coefficient `yaml:"dram_area"`
	DRAMEnergy coefficient `yaml:"dram_energy"`
}

// nodes are in order of size.
type nodes []node

func (ns *nodes) UnmarshalNode(list input.Node) error {
	var rows []input.At[node]
	if err := list.Decode(&rows); err != nil {
		return err
	}
	if len(rows) == 0 {
		return list.Errorf("nodes needs at least one process node")
	}
	slices.SortStableFunc(rows, func(a, b input.At[node]) int { return cmp.Compare(a.Value.NM, b.Value.NM) })
	*ns = nil
	for i, row := range rows {
		n := row.Value
		if min(n.NM, n.Logic, n.SRAM, n.Energy, n.Leakage, n.DRAMArea, n.DRAMEnergy) <= 0 {
			return row.Errorf("a node needs nm, logic, sram, energy, leakage, dram_area and dram_energy, all above 0")
		}
		if i > 0 && n.NM == rows[i-1].Value.NM {
			return row.Errorf("the node of %g nm is given twice", n.NM)
		}
		*ns = append(*ns, n)
	}
	return nil
}

// at interpolates between the nearest nodes. Beyond the table's ends, area and
// switching energy go in proportion to nm and the rest stays as it is.
func (ns nodes) at(nm coefficient) node {
	i, exact := slices.BinarySearchFunc(ns, nm, func(n node, nm coefficient) int { return cmp.Compare(n.NM, nm) })
	if exact || i == 0 || i == len(ns) {
		n := ns[min(i, len(ns)-1)]
		ratio := nm / n.NM
		return node{nm, n.Logic * ratio, n.SRAM * ratio, n.Energy * ratio, n.Leakage, n.DRAMArea, n.DRAMEnergy}
	}
	a, b := ns[i-1], ns[i]
	along := (nm - a.NM) / (b.NM - a.NM)
	mix := func(a, b coefficient) coefficient { return a + product(b-a, along) }
	return node{
		nm, mix(a.Logic, b.Logic), mix(a.SRAM, b.SRAM), mix(a.Energy, b.Energy),
		mix(a.Leakage, b.Leakage), mix(a.DRAMArea, b.DRAMArea), mix(a.DRAMEnergy, b.DRAMEnergy),
	}
}
