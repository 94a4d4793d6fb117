//go:build !purego

// The comments name the Go that each part stands for. The gain comes from keeping
// state in registers, and from doing loads before the stores whose addresses come
// late, behind which some processors would make them wait.

#include "funcdata.h"
#include "go_asm.h"

#define M R14     // *sm
#define S R13     // *scheduler
#define W R12     // *warp
#define NOW R11
#define TURNS R10 // the schedulers still to visit in this cycle
#define NEXT R15  // the *scheduler of the next visit, loaded ahead
#define READY R9
#define BIT R8    // W's

#define MACHINE(offset) (sm_machine+offset)(M)
#define LEDGER(offset) (sm_ledger+offset)(M)
#define WHEEL(offset) (sm_wheel+offset)(M)
#define ACTION(offset) (warp_next+offset)(W)
#define LINE(line) (schedulerState_lines+8*line)(S)
#define PIPE(unit) (schedulerState_pipes+8*unit)(S)

// MAX(x, r) is r = max(r, x), and MIN likewise.
#define MAX(x, r) CMPQ r, x; CMOVQLT x, r
#define MIN(x, r) CMPQ r, x; CMOVQGT x, r

// VISIT_AT_SLOT has S visited at place AX of the wheel. It overwrites CX and DX.
#define VISIT_AT_SLOT \
	MOVWLZX schedulerState_bit(S), CX; \
	ORW     CX, WHEEL(wheel_due)(AX*2); \
	XORL    CX, CX; \
	BTSQ    AX, CX; \
	MOVL    AX, DX; \
	SHRL    $6, DX; \
	ORQ     CX, WHEEL(wheel_occupied)(DX*8)

// WAKE_AND_REVISIT has W wake in cycle AX, and S visited in cycle SI if it has ready warps.
#define WAKE_AND_REVISIT \
	ANDL    $(const_horizon-1), AX; \
	ORQ     BIT, scheduler_track(S)(AX*8); \
	VISIT_AT_SLOT; \
	TESTQ   READY, READY; \
	CMOVQNE SI, AX; \
	JMP     revisit

// STRIKE_IF_BUSY removes some warps from the eligible ones in BX if their unit is busy.
#define STRIKE_IF_BUSY(unit, warps) \
	MOVQ    PIPE(unit), AX; \
	MOVQ    NOW, CX; \
	SUBQ    pipeline_free(AX), CX; \
	SARQ    $63, CX; \
	ANDQ    warps, CX; \
	ANDNQ   BX, CX, BX

// SOONER_IF_WANTED lowers AX to when a unit is free, if some of its warps are ready.
#define SOONER_IF_WANTED(unit, warps) \
	MOVQ    PIPE(unit), CX; \
	MOVQ    pipeline_free(CX), CX; \
	TESTQ   READY, warps; \
	CMOVQEQ AX, CX; \
	MIN(CX, AX)

// CHARGE_STALL charges the scheduler's cycles since its last visit to the reason in SI.
#define CHARGE_STALL \
	MOVQ    NOW, AX; \
	SUBQ    schedulerState_since(S), AX; \
	ADDQ    AX, LEDGER(ledger_stalls)(SI*8)

// CLAIM gives a collector that has just come free to some warps, if any of them is ready.
#define CLAIM(warps) \
	MOVQ    warps, BX; \
	TESTQ   READY, BX; \
	JNE     claimed

// WAIT_FOR raises the moment in AX to when an operand of the warp's following instruction is ready.
#define WAIT_FOR(operand) \
	MOVBLZX (warp_after+gate_wait+operand)(W), CX; \
	MOVQ    warp_score(W)(CX*8), CX; \
	MAX(CX, AX)

// A call into Go keeps no register. The pointers need no stack map, since m keeps them alive.
#define SAVE \
	MOVQ    S, s-8(SP); \
	MOVQ    W, w-16(SP); \
	MOVQ    NOW, now-24(SP); \
	MOVQ    TURNS, turns-32(SP); \
	MOVQ    NEXT, next-40(SP)

#define RESTORE \
	MOVQ    m+0(FP), M; \
	MOVQ    s-8(SP), S; \
	MOVQ    w-16(SP), W; \
	MOVQ    now-24(SP), NOW; \
	MOVQ    turns-32(SP), TURNS; \
	MOVQ    next-40(SP), NEXT; \
	MOVQ    warp_bit(W), BIT; \
	MOVQ    schedulerState_ready(S), READY

// func runWordInAssembly(m *sm, base int64)
TEXT ·runWordInAssembly(SB), 0, $96-16
	NO_LOCAL_POINTERS
	MOVQ m+0(FP), M
	MOVQ base+8(FP), NOW

cycle:
	// runWord
	ANDQ    $-64, NOW
	MOVL    NOW, DX
	ANDL    $(const_horizon-1), DX
	SHRL    $6, DX
	MOVQ    WHEEL(wheel_occupied)(DX*8), AX
	TZCNTQ  AX, CX
	JCS     done
	ADDQ    CX, NOW
	CMPQ    NOW, WHEEL(wheel_alarm)
	JGE     done
	BLSRQ   AX, AX
	MOVQ    AX, WHEEL(wheel_occupied)(DX*8)
	MOVQ    $const_goldenRatio, CX        // firstScheduler
	IMULQ   NOW, CX
	SHRQ    $32, CX
	IMULQ   MACHINE(machine_schedulers), CX
	SHRQ    $32, CX
	MOVL    NOW, AX
	ANDL    $(const_horizon-1), AX
	MOVWLZX WHEEL(wheel_due)(AX*2), TURNS
	XORL    DX, DX
	MOVW    DX, WHEEL(wheel_due)(AX*2)
	IMUL3L  $0x10001, TURNS, TURNS
	MOVL    $0xffff, AX
	SHLXL   CX, AX, AX
	ANDL    AX, TURNS
	TZCNTL  TURNS, AX
	MOVQ    sm_turns(M)(AX*8), NEXT
	BLSRL   TURNS, TURNS

visit:
	MOVQ   NEXT, S
	MOVL   NOW, CX
	ANDL   $(const_horizon-1), CX
	MOVQ   schedulerState_ready(S), READY
	ORQ    scheduler_track(S)(CX*8), READY
	TZCNTL TURNS, AX
	MOVQ   sm_turns(M)(AX*8), NEXT
	MOVQ   schedulerState_waits(S), SI
	ORQ    schedulerState_held(S), SI
	MOVQ   $0, scheduler_track(S)(CX*8)
	TZCNTQ SI, SI
	LEAQ   ·stallAtBit(SB), CX
	MOVBLZX (CX)(SI*1), SI

	// BX gets the eligible warps, and DI those whose next instruction is an access.
	MOVQ READY, BX
	MOVQ LINE(const_mioLine), DI
	ORQ  LINE(const_lgLine), DI
	CMPQ MACHINE(machine_collectors), $0
	JNE  collectors
	STRIKE_IF_BUSY(const_LSUUnit, DI)
	STRIKE_IF_BUSY(const_FP32Unit, LINE(const_FP32Unit))
	STRIKE_IF_BUSY(const_IntUnit, LINE(const_IntUnit))
	STRIKE_IF_BUSY(const_SFUUnit, LINE(const_SFUUnit))
	STRIKE_IF_BUSY(const_BranchUnit, LINE(const_BranchUnit))
	CMPB sm_rareUnits(M), $0
	JEQ  choose
	STRIKE_IF_BUSY(const_FP64Unit, LINE(const_FP64Unit))
	STRIKE_IF_BUSY(const_TensorUnit, LINE(const_TensorUnit))
	JMP  choose

collectors:
	CMPQ NOW, schedulerState_collectors(S)
	JGT  choose
	MOVL $0, BX
	JLT  claimed
	CLAIM(LINE(const_FP32Unit))
	CLAIM(LINE(const_SFUUnit))
	CLAIM(DI)
	CLAIM(LINE(const_FP64Unit))
	MOVQ READY, BX

claimed:
	ORQ  LINE(const_NoUnit), BX
	ANDQ READY, BX

choose:
	TESTQ   BX, BX
	JEQ     noneEligible
	CMPB    sm_roundRobin(M), $0
	JEQ     byAge
	MOVBLZX schedulerState_last(S), CX
	MOVQ    $-2, AX
	SHLXQ   CX, AX, AX
	ANDQ    BX, AX
	CMOVQEQ BX, AX
	TZCNTQ  AX, CX

chosen:
	MOVQ    schedulerState_warps(S)(CX*8), W
	CHARGE_STALL
	XORL    BIT, BIT
	BTSQ    CX, BIT
	XORQ    BIT, READY
	LEAQ    1(NOW), AX
	MOVB    CX, schedulerState_last(S)
	MOVQ    BIT, schedulerState_lastBit(S)
	MOVQ    AX, schedulerState_since(S)
	MOVQ    READY, schedulerState_ready(S)
	MOVQ    $0, schedulerState_held(S)
	ADDQ    $1, LEDGER(ledger_stalls+8*const_Issued)
	XORQ    BIT, BX
	POPCNTQ BX, AX
	ADDQ    AX, LEDGER(ledger_passed)
	ANDQ    DI, BX
	POPCNTQ BX, AX
	ADDQ    AX, LEDGER(ledger_passedAccesses)
	ANDQ    LINE(const_mioLine), BX
	POPCNTQ BX, BX
	ADDQ    BX, LEDGER(ledger_passedMIO)

issue:
	// SI is the pipeline.
	MOVBLZX ACTION(action_unit), SI
	MOVQ    schedulerState_pipes(S)(SI*8), SI
	MOVBLZX ACTION(action_line), DX
	MOVQ    warp_ready(W), CX
	MOVL    CX, BX
	ANDL    $const_reasonMask, BX
	LEAQ    ·oneWaiting(SB), DI
	MOVQ    (DI)(BX*8), BX
	SUBQ    BX, schedulerState_waits(S)
	SARQ    $const_reasonBits, CX
	SUBQ    NOW, CX
	SUBQ    CX, LEDGER(ledger_inLine)(DX*8)
	XORQ    BIT, schedulerState_lines(S)(DX*8)

	// BX is the start in the pipeline.
	MOVQ    NOW, BX
	CMPB    ACTION(action_collected), $0
	JEQ     reserve
	MOVQ    pipeline_started(SI), AX
	MAX(NOW, AX)
	INCQ    AX
	MOVQ    (schedulerState_collectors+8)(S), CX
	MOVQ    AX, DX
	MIN(CX, AX)
	CMOVQLT CX, DX
	MOVQ    AX, schedulerState_collectors(S)
	MOVQ    DX, (schedulerState_collectors+8)(S)
	MOVQ    pipeline_free(SI), BX
	MAX(NOW, BX)
	MOVQ    BX, pipeline_started(SI)

reserve:
	MOVLQSX ACTION(action_interval), AX
	ADDQ    AX, pipeline_busy(SI)
	ADDQ    BX, AX
	MOVQ    AX, pipeline_free(SI)
	MOVBLZX ACTION(action_post), CX
	MOVLQSX ACTION(action_result), AX
	LEAQ    (AX)(BX*8), AX
	MOVQ    AX, warp_score(W)(CX*8)
	CMPW    ACTION(action_accesses), $0     // and more, which lies next to it
	JNE     access

next:
	// AX is the moment when the following instruction is ready, and BX that counted from now.
	LEAQ    (NOW*8), DX
	MOVLQSX (warp_after+gate_floor)(W), AX
	ADDQ    DX, AX
	WAIT_FOR(0)
	WAIT_FOR(1)
	WAIT_FOR(2)
	MOVL    (warp_after+gate_code)(W), CX
	MOVQ    (sm_icache+icache_arrives)(M), SI
	CMPQ    AX, (SI)(CX*8)
	JLT     advance
	MOVQ    AX, BX
	SUBQ    DX, BX
	CMPQ    BX, $(const_reach<<const_reasonBits)
	JGT     advance
	MOVQ    AX, warp_ready(W)

	// await
	MOVBLZX (warp_after+gate_joins)(W), DI
	ORQ     BIT, schedulerState_lines(S)(DI*8)
	MOVQ    sm_ops(M), DX
	MOVL    (warp_after+gate_index)(W), SI
	SHLQ    $5, SI
	MOVUPS  op_action(DX)(SI*1), X0
	MOVL    warp_path(W), DI
	INCL    DI
	MOVL    DI, warp_path(W)
	MOVQ    sm_paths(M), SI
	MOVL    (SI)(DI*4), SI
	SHLQ    $5, SI
	MOVUPS  op_gate(DX)(SI*1), X1
	MOVUPS  X0, warp_next(W)
	MOVUPS  X1, warp_after(W)
	MOVL    AX, CX
	ANDL    $const_reasonMask, CX
	SHRQ    $const_reasonBits, BX
	DECQ    BX
	LEAQ    ·oneWaiting(SB), DX
	MOVQ    (DX)(CX*8), DX
	ADDQ    BX, LEDGER(ledger_warpStalls)(CX*8)
	ADDQ    DX, schedulerState_waits(S)

	SHRQ    $const_reasonBits, AX
	LEAQ    1(NOW), SI
	CMPQ    SI, schedulerState_collectors(S)
	JLT     collectorsBusy
	WAKE_AND_REVISIT

collectorsBusy:
	// The next visit, SI, is put off until a collector is free. This goes further than
	// the Go: a warp that is ready in the next cycle counts as ready now, to spare its visit.
	MOVQ    schedulerState_collectors(S), DX
	LEAQ    const_reach(NOW), CX
	MIN(CX, DX)
	LEAQ    (READY)(BIT*1), CX
	TESTQ   BX, BX
	CMOVQEQ CX, READY
	TESTQ   READY, LINE(const_NoUnit)
	CMOVQEQ DX, SI
	TESTQ   BX, BX
	CMOVQEQ SI, AX
	MOVL    $(1<<const_mathPipeBit), CX    // heldBy
	TESTQ   READY, READY
	CMOVQEQ READY, CX
	MOVQ    LINE(const_mioLine), DI
	ORQ     LINE(const_lgLine), DI
	ANDQ    READY, DI
	NEGQ    DI
	ADCL    $0, CX
	MOVQ    CX, schedulerState_held(S)
	MOVQ    READY, schedulerState_ready(S)
	WAKE_AND_REVISIT

issued:
	// The end of visit: the warps that are still ready get another.
	TESTQ READY, READY
	JEQ   visited
	LEAQ  1(NOW), AX
	CMPQ  AX, schedulerState_collectors(S)
	JGE   revisit
	TESTQ READY, LINE(const_NoUnit)
	JNE   revisit
	MOVQ  LINE(const_mioLine), DI
	ORQ   LINE(const_lgLine), DI

heldUp:
	// heldBy, and visitWhenFree
	TESTQ   READY, DI
	MOVL    $(1<<const_mathPipeBit), CX
	MOVL    $(1<<const_mathPipeBit|1<<const_memoryPipeBit), DX
	CMOVLNE DX, CX
	MOVQ    CX, schedulerState_held(S)
	LEAQ    const_reach(NOW), AX
	CMPQ    MACHINE(machine_collectors), $0
	JEQ     firstPipeline
	MOVQ    schedulerState_collectors(S), CX
	MIN(CX, AX)

revisit:
	ANDL $(const_horizon-1), AX
	VISIT_AT_SLOT

visited:
	BLSRL TURNS, TURNS
	JCC   visit
	JMP   cycle

done:
	RET

noneEligible:
	CHARGE_STALL
	MOVQ  READY, schedulerState_ready(S)
	MOVQ  NOW, schedulerState_since(S)
	TESTQ READY, READY
	JNE   heldUp
	MOVQ  $0, schedulerState_held(S)
	JMP   visited

firstPipeline:
	SOONER_IF_WANTED(const_LSUUnit, DI)
	ANDNQ READY, DI, CX
	JEQ   revisit
	SOONER_IF_WANTED(const_FP32Unit, LINE(const_FP32Unit))
	SOONER_IF_WANTED(const_IntUnit, LINE(const_IntUnit))
	SOONER_IF_WANTED(const_SFUUnit, LINE(const_SFUUnit))
	SOONER_IF_WANTED(const_BranchUnit, LINE(const_BranchUnit))
	CMPB  sm_rareUnits(M), $0
	JEQ   revisit
	SOONER_IF_WANTED(const_FP64Unit, LINE(const_FP64Unit))
	SOONER_IF_WANTED(const_TensorUnit, LINE(const_TensorUnit))
	JMP   revisit

byAge:
	// prefer, and oldest
	MOVQ    schedulerState_lastBit(S), AX
	ANDQ    sm_greedy(M), AX
	ANDQ    BX, AX
	CMOVQEQ BX, AX

older:
	TZCNTQ AX, CX
	ANDQ   schedulerState_older(S)(CX*8), AX
	JNE    older
	JMP    chosen

access:
	CMPB ACTION(action_accesses), $0
	JEQ  finish
	MOVQ M, 0(SP)
	MOVQ W, 8(SP)
	MOVQ SI, 16(SP)
	MOVQ BX, 24(SP)
	MOVQ BX, start-48(SP)
	SAVE
	CALL ·accessMemory(SB)
	RESTORE
	CMPB ACTION(action_more), $0
	JEQ  next
	MOVQ start-48(SP), BX

finish:
	MOVQ M, 0(SP)
	MOVQ S, 8(SP)
	MOVQ W, 16(SP)
	MOVQ BX, 24(SP)
	MOVQ NOW, 32(SP)
	SAVE
	CALL ·finishIssue(SB)
	RESTORE
	CMPB 40(SP), $0
	JEQ  issued
	JMP  next

advance:
	MOVQ M, 0(SP)
	MOVQ S, 8(SP)
	MOVQ W, 16(SP)
	MOVQ NOW, 24(SP)
	SAVE
	CALL ·advanceWarp(SB)
	RESTORE
	JMP  issued
