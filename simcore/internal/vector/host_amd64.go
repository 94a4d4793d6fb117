//go:build !purego

package vector

import "golang.org/x/sys/cpu"

func callKernel(code uintptr, d, a, b, c *Register) { callKernelAVX2(code, d, a, b, c) }

// runSteps returns how many of n steps it could do. There is at least one to try.
func runSteps(steps *Step, n int, origin *Register) int { return runStepsAVX2(steps, n, origin) }

func detectHost() routines {
	// The code also uses F16C, which package cpu does not report. Every processor with these has it.
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return portable
	}
	return routines{
		kernels: avx2Kernels, accesses: avx2Accesses, lookUp: lookUpAVX2, read: readAVX2, write: writeAVX2,
		broadcast: broadcastAVX2, expand: expandAVX2, blend: blendAVX2, truths: truthsAVX2, subtract: subtractAVX2, agree: agreeAVX2,

		shuffleSources: [...]func(d, distance, limit *Register){
			Up: upSourcesAVX2, Down: downSourcesAVX2, Butterfly: bflySourcesAVX2, Indexed: idxSourcesAVX2,
		},
		permute: permuteAVX2,

		gather1: gather1AVX2, gather2: gather2AVX2, gather4: gather4AVX2, scatter1: scatter1AVX2, scatter4: scatter4AVX2,
		gatherHalves: gatherHalvesAVX2, gatherWindows: gatherWindowsAVX2, storePlane: storePlaneAVX2,

		loadRows: loadRowsAVX2, transposeHalves: transposeHalvesAVX2, transposeTile: transposeTileAVX2,
		widen: [...]func(t *tile, k int, s *Plane){
			F16: widenF16AVX2, BF16: widenBF16AVX2, TF32: widenTF32AVX2, S8: widenS8AVX2, U8: widenU8AVX2,
			E4M3: portable.widen[E4M3], E5M2: portable.widen[E5M2],
		},
		multiplyFloats: multiplyFloatsAVX2, multiplyIntegers: multiplyIntegersAVX2,
	}
}
