package grid

import (
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// InOrder does the work for each item on all processors, and emits each result as soon as those
// before it have been emitted. It returns at the first error, even while items waits for input.
func InOrder[Item, Result any](ctx context.Context, items iter.Seq[Item],
	work func(context.Context, Item) (Result, error), emit func(Item, Result) error,
) error {
	type job struct {
		item Item
		done chan Result
	}
	workers := runtime.GOMAXPROCS(0)
	// A slow item lets the workers get only this far ahead, which bounds memory.
	toEmit, toWork := make(chan job, 64*workers), make(chan job)
	group, ctx := errgroup.WithContext(ctx)
	go func() { // outside the group, because a read of standard input cannot be cancelled
		defer close(toEmit)
		defer close(toWork)
		for item := range items {
			if j := (job{item, make(chan Result, 1)}); !send(ctx, toEmit, j) || !send(ctx, toWork, j) {
				return
			}
		}
	}()
	for range workers {
		group.Go(func() error {
			return receiveAll(ctx, toWork, func(j job) error {
				result, err := work(ctx, j.item)
				if err == nil {
					j.done <- result
				}
				return err
			})
		})
	}
	group.Go(func() error {
		return receiveAll(ctx, toEmit, func(j job) error {
			select {
			case result := <-j.done:
				return emit(j.item, result)
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	return group.Wait()
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

func receiveAll[T any](ctx context.Context, from <-chan T, use func(T) error) error {
	for {
		select {
		case value, open := <-from:
			if !open {
				return ctx.Err()
			}
			if err := use(value); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
