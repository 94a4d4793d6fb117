//go:build !purego

// The comments name the Go that each part stands for. Most of the time goes to the
// chain of loads that follows a mispredicted branch, so the gain comes from keeping
// state in registers, and from finding the next cycle and scheduler ahead of need.

#include "funcdata.h"
#include "go_asm.h"

#define M R14 // *sm
#define S R13 // *scheduler
#define W R12 // *warp
#define NOW R11
#define TURNS R10 // the schedulers still to visit in this cycle
#define NEXT R15 // the *scheduler of the next visit, loaded ahead
#define SOON BP // the schedulers to visit in the next cycle
#define READY R9
#define BIT R8 // W's

#define MACHINE(offset) (sm_machine+offset)(M)
#define LEDGER(offset) (sm_ledger+offset)(M)
#define WHEEL(offset) (sm_wheel+offset)(M)
#define ACTION(offset) (warp_next+offset)(W)
#define LINE(line) (schedulerState_lines+8*line)(S)
#define PIPE(unit) (schedulerState_pipes+8*unit)(S)

// MAX(x, r) is r = max(r, x), and MIN likewise.
#define MAX(x, r) CMPQ r, x; CMOVQLT x, r
#define MIN(x, r) CMPQ r, x; CMOVQGT x, r

// ROUND sets r to the bits of wheel.due that start at a cycle's firstScheduler. It overwrites CX.
#define ROUND(cycle, r) \
	MOVQ  $const_goldenRatio, CX;          \
	IMULQ cycle, CX;                       \
	SHRQ  $32, CX;                         \
	IMULQ MACHINE(machine_schedulers), CX; \
	SHRQ  $32, CX;                         \
	MOVL  $const_oneRound, r;              \
	SHLXL CX, r, r

// CATCH_UP adds to SOON what was planned through the wheel. It overwrites AX.
#define CATCH_UP \
	LEAL 1(NOW), AX;                  \
	ANDL $(const_horizon-1), AX;      \
	ORL  WHEEL(wheel_due)(AX*4), SOON

// VISIT_AT has the schedulers in DI visited in cycle AX, and leaves its place in the wheel there.
// It overwrites CX and DX.
#define VISIT_AT \
	ANDL $(const_horizon-1), AX;         \
	ORL  DI, WHEEL(wheel_due)(AX*4);     \
	XORL CX, CX;                         \
	BTSQ AX, CX;                         \
	MOVL AX, DX;                         \
	SHRL $6, DX;                         \
	ORQ  CX, WHEEL(wheel_occupied)(DX*8)

// STRIKE_IF_BUSY removes some warps from the eligible ones in BX if their unit is busy.
#define STRIKE_IF_BUSY(unit, warps) \
	MOVQ  PIPE(unit), AX;        \
	MOVQ  NOW, CX;               \
	SUBQ  pipeline_free(AX), CX; \
	SARQ  $63, CX;               \
	ANDQ  warps, CX;             \
	ANDNQ BX, CX, BX

// SOONER_IF_WANTED lowers AX to when a unit is free, if some of its warps are ready.
#define SOONER_IF_WANTED(unit, warps) \
	MOVQ    PIPE(unit), CX;        \
	MOVQ    pipeline_free(CX), CX; \
	TESTQ   READY, warps;          \
	CMOVQEQ AX, CX;                \
	MIN(CX, AX)

// CHARGE_STALL charges the scheduler's cycles since its last visit to the reason in SI.
#define CHARGE_STALL \
	MOVQ NOW, AX;                        \
	SUBQ schedulerState_since(S), AX;    \
	ADDQ AX, LEDGER(ledger_stalls)(SI*8)

// SET_HELD stores heldBy of the ready warps. It overwrites CX and DX.
#define SET_HELD \
	MOVL    $(1<<const_mathPipeBit), CX; \
	TESTQ   READY, READY;                \
	CMOVQEQ READY, CX;                   \
	MOVQ    LINE(const_mioLine), DX;     \
	ORQ     LINE(const_lgLine), DX;      \
	ANDQ    READY, DX;                   \
	NEGQ    DX;                          \
	ADCL    $0, CX;                      \
	MOVQ    CX, schedulerState_held(S)

// CLAIM narrows the warps in r to the ready ones among some, if there are any.
#define CLAIM(warps, r) \
	MOVQ    warps, AX; \
	ANDQ    READY, AX; \
	CMOVQNE AX, r

// WAIT_FOR raises the moment in AX to when an operand of the warp's following instruction is ready.
#define WAIT_FOR(operand) \
	MOVBLZX (warp_after+gate_wait+operand)(W), CX; \
	MOVQ    (SI)(CX*8), CX;                        \
	MAX(CX, AX)

// A call into Go keeps no register, and expects the frame pointer in BP.
// The pointers need no stack map, since m keeps them alive.
#define SAVE \
	MOVQ S, s-8(SP);          \
	MOVQ W, w-16(SP);         \
	MOVQ NOW, now-24(SP);     \
	MOVQ TURNS, turns-32(SP); \
	MOVQ NEXT, next-40(SP);   \
	MOVQ SOON, soon-56(SP);   \
	LEAQ 112(SP), BP

#define RESTORE \
	MOVQ m+0(FP), M;                     \
	MOVQ s-8(SP), S;                     \
	MOVQ w-16(SP), W;                    \
	MOVQ now-24(SP), NOW;                \
	MOVQ turns-32(SP), TURNS;            \
	MOVQ next-40(SP), NEXT;              \
	MOVQ soon-56(SP), SOON;              \
	MOVQ schedulerState_lastBit(S), BIT; \
	MOVQ schedulerState_ready(S), READY

// func runInAssembly(m *sm, base int64) (last int64)
TEXT ·runInAssembly(SB), 0, $112-24
	NO_LOCAL_POINTERS
	MOVQ m+0(FP), M
	MOVQ base+8(FP), NOW

scan:
	// runWord
	ANDQ   $-64, NOW
	MOVL   NOW, DX
	ANDL   $(const_horizon-1), DX
	SHRL   $6, DX
	TZCNTQ WHEEL(wheel_occupied)(DX*8), CX
	JCS    done
	ADDQ   CX, NOW
	MOVL   NOW, AX
	ANDL   $(const_horizon-1), AX
	MOVL   WHEEL(wheel_due)(AX*4), SOON
	ROUND(NOW, TURNS)

cycle:
	// SOON is still this cycle's, and TURNS its ROUND.
	CMPQ   NOW, WHEEL(wheel_alarm)
	JGE    alarm
	ANDL   SOON, TURNS
	TZCNTL TURNS, AX
	MOVQ   sm_turns(M)(AX*8), NEXT
	BLSRL  TURNS, TURNS
	MOVL   NOW, AX
	ANDL   $(const_horizon-1), AX
	MOVL   $0, WHEEL(wheel_due)(AX*4)
	MOVQ   $-1, CX
	BTRQ   AX, CX
	SHRL   $6, AX
	ANDQ   CX, WHEEL(wheel_occupied)(AX*8)
	LEAQ   1(NOW), AX
	ROUND(AX, DX)
	MOVL   DX, round-64(SP)
	ANDL   $(const_horizon-1), AX
	MOVL   WHEEL(wheel_due)(AX*4), SOON

visit:
	MOVQ    NEXT, S
	MOVL    NOW, CX
	ANDL    $(const_horizon-1), CX
	MOVQ    schedulerState_ready(S), READY
	ORQ     scheduler_track(S)(CX*8), READY
	TZCNTL  TURNS, AX
	MOVQ    sm_turns(M)(AX*8), NEXT
	MOVQ    schedulerState_waits(S), SI
	ORQ     schedulerState_held(S), SI
	MOVQ    $0, scheduler_track(S)(CX*8)
	TZCNTQ  SI, SI
	LEAQ    ·stallAtBit(SB), CX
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
	// collectorOrder, as two halves side by side. CX is the warps that need no claim.
	CLAIM(LINE(const_FP64Unit), BX)
	CLAIM(DI, BX)
	MOVQ    LINE(const_SFUUnit), DX
	ANDQ    READY, DX
	CLAIM(LINE(const_FP32Unit), DX)
	MOVQ    LINE(const_NoUnit), CX
	ANDQ    READY, CX
	CMPQ    NOW, schedulerState_collectors(S)
	CMOVQGT READY, CX
	JLT     noCollector
	TESTQ   DX, DX
	CMOVQNE DX, BX
	ORQ     CX, BX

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
	MOVQ    CX, W
	SHLQ    $7, W
	LEAQ    scheduler_warps(S)(W*1), W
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
	MOVQ    warp_pipe(W), SI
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

	// BX is the start in the pipeline, and DI the moment of the result.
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
	LEAQ    (AX)(BX*8), DI
	MOVQ    warp_score(W), SI
	MOVQ    DI, (SI)(CX*8)
	CMPW    ACTION(action_accesses), $0 // and more, which lies next to it
	JNE     serve

next:
	// SI is the scoreboard. AX gets the moment when the following instruction is ready,
	// and BX that counted from now.
	LEAQ    (NOW*8), DX
	MOVLQSX (warp_after+gate_floor)(W), AX
	ADDQ    DX, AX
	WAIT_FOR(0)
	WAIT_FOR(1)
	MOVBQSX (warp_after+gate_chained)(W), CX
	ANDQ    DI, CX
	MAX(CX, AX)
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
	MOVQ    schedulerState_pipes(S)(DI*8), DI
	MOVQ    DI, warp_pipe(W)                    // points into m, so it needs no write barrier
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

	// AX is the cycle in which the warp wakes, and BX is 0 if that is the next.
	SHRQ $const_reasonBits, AX
	LEAQ 1(NOW), SI
	CMPQ SI, schedulerState_collectors(S)
	MOVL schedulerState_bit(S), DI
	JLT  collectorsBusy

wake:
	XORL    CX, CX
	TESTQ   READY, READY
	CMOVLNE DI, CX
	TESTQ   BX, BX
	CMOVLEQ DI, CX
	ORL     CX, SOON
	VISIT_AT
	ORQ     BIT, scheduler_track(S)(AX*8)

visited:
	BLSRL TURNS, TURNS
	JCC   visit
	INCQ  NOW
	MOVL  round-64(SP), TURNS
	TESTL SOON, SOON
	JNE   cycle
	JMP   scan

collectorsBusy:
	// The next visit, SI, is put off until a collector is free. This goes further than
	// the Go: a warp that is ready in the next cycle counts as ready now, to spare its visit.
	LEAQ    (READY)(BIT*1), DX
	TESTQ   DX, LINE(const_NoUnit)
	JNE     wake
	MOVQ    schedulerState_collectors(S), SI
	LEAQ    const_reach(NOW), CX
	CMPQ    SI, CX
	JGT     wake
	TESTQ   BX, BX
	CMOVQEQ DX, READY
	CMOVQEQ SI, AX
	TESTQ   READY, READY
	CMOVQEQ AX, SI
	SET_HELD
	MOVQ    READY, schedulerState_ready(S)
	VISIT_AT
	ORQ     BIT, scheduler_track(S)(AX*8)
	MOVL    SI, AX
	VISIT_AT
	JMP     visited

issued:
	// The end of visit: the warps that are still ready get another.
	TESTQ READY, READY
	JEQ   planned
	LEAQ  1(NOW), AX
	CMPQ  AX, schedulerState_collectors(S)
	JGE   revisit
	TESTQ READY, LINE(const_NoUnit)
	JNE   revisit
	MOVQ  LINE(const_mioLine), DI
	ORQ   LINE(const_lgLine), DI

heldUp:
	// visitWhenFree
	SET_HELD
	LEAQ const_reach(NOW), AX
	CMPQ MACHINE(machine_collectors), $0
	JEQ  firstPipeline
	MOVQ schedulerState_collectors(S), CX
	MIN(CX, AX)

revisit:
	MOVL schedulerState_bit(S), DI
	VISIT_AT

planned:
	CATCH_UP
	JMP visited

alarm:
	// SOON goes back into the wheel.
	MOVQ NOW, AX
	MOVL SOON, DI
	VISIT_AT

done:
	ANDQ $-64, NOW
	MOVQ NOW, last+16(FP)
	RET

noCollector:
	MOVQ CX, BX
	JMP  choose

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

serve:
	CMPB       ACTION(action_accesses), $0
	JEQ        finish
	MOVQ       sm_stream(M), AX
	MOVL       warp_stream(W), CX
	PREFETCHT0 64(AX)(CX*4)                // the warps' streams are too many for the host to follow
	MOVQ       M, 0(SP)
	MOVQ       W, 8(SP)
	MOVQ       BX, 16(SP)
	MOVQ       BX, start-48(SP)
	SAVE
	CALL       ·access(SB)
	RESTORE
	MOVQ       24(SP), DI
	MOVBLZX    ACTION(action_post), CX
	MOVQ       warp_score(W), SI
	MOVQ       DI, (SI)(CX*8)
	CMPB       ACTION(action_more), $0
	JEQ        next
	MOVQ       start-48(SP), BX

finish:
	MOVQ    M, 0(SP)
	MOVQ    S, 8(SP)
	MOVQ    W, 16(SP)
	MOVQ    BX, 24(SP)
	MOVQ    NOW, 32(SP)
	SAVE
	CALL    ·finishIssue(SB)
	RESTORE
	CMPB    40(SP), $0
	JEQ     issued
	CATCH_UP
	MOVBLZX ACTION(action_post), CX
	MOVQ    warp_score(W), SI
	MOVQ    (SI)(CX*8), DI
	JMP     next

advance:
	MOVQ M, 0(SP)
	MOVQ S, 8(SP)
	MOVQ W, 16(SP)
	MOVQ NOW, 24(SP)
	SAVE
	CALL ·advanceWarp(SB)
	RESTORE
	JMP  issued
