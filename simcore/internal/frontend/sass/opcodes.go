package sass

import "maps"

// opcodeTable maps each opcode to its translation. A uniform opcode does what its namesake does.
type opcodeTable map[string]func(*translator)

// allOpcodes joins the tables, each of which has its own file.
func allOpcodes() opcodeTable {
	all := opcodeTable{}
	for _, table := range []opcodeTable{
		integerOpcodes, logicOpcodes, floatOpcodes, halfOpcodes, conversionOpcodes,
		memoryOpcodes, textureOpcodes, matrixOpcodes, warpOpcodes, controlOpcodes,
		warpgroupOpcodes, mbarrierOpcodes, bulkOpcodes, clusterOpcodes,
	} {
		maps.Copy(all, table)
	}
	return all
}
