package ots

import (
	"errors"
	"fmt"

	"github.com/btcsuite/btcd/chaincfg/chainhash"
)

const (
	genesisHash  = "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f"
	medianWindow = 11
)

// A run is a stretch of headers in which each names the one before.
type run struct {
	data   []byte
	before int // headers ahead of it in the input, for messages

	firstHeight uint64
	hasHeights  bool

	linked  int // so many headers, from the first, lead up to lastPin
	lastPin chainhash.Hash
}

func (r *run) length() int { return len(r.data) / HeaderSize }

func (r *run) header(index int) *Header { return (*Header)(r.data[index*HeaderSize:]) }

func (r *run) height(index int) uint64 { return r.firstHeight + uint64(index) }

func (r *run) indexOf(height uint64) (int, bool) {
	inside := height >= r.firstHeight && height < r.height(r.length())
	return int(height - r.firstHeight), inside
}

func (r *run) block(index int) Block {
	block := Block{Header: *r.header(index)}
	if r.hasHeights {
		block.Height, block.HasHeight = r.height(index), true
	}
	if index < r.linked {
		block.LinkedTo = new(r.lastPin)
	}
	return block
}

func (r *run) fault(index int, err error) error {
	return fmt.Errorf("header %d is not a Bitcoin block: %w", r.before+index+1, err)
}

// link checks headers for as long as they link, and cuts the run there.
func (r *run) link(pins map[chainhash.Hash]Pin) (err error) {
	var (
		hash  chainhash.Hash
		limit target
	)
	for i := range r.length() {
		header := r.header(i)
		if i > 0 && header.Previous() != hash {
			r.data = r.data[:i*HeaderSize]
			break
		}
		if i == 0 || header.bits() != r.header(i-1).bits() {
			if limit, err = header.bits().expand(); err != nil {
				return r.fault(i, err)
			}
		}
		hash = header.Hash()
		if err := limit.check(&hash); err != nil {
			return r.fault(i, err)
		}
		if err := r.checkTime(i); err != nil {
			return r.fault(i, err)
		}
		if i == 0 && hash.String() == genesisHash {
			r.hasHeights = true
		}
		if pin, ok := pins[hash]; ok {
			if err := r.pin(i, pin); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) checkTime(index int) error {
	if index < medianWindow {
		return nil
	}
	earlier, time := 0, r.header(index).Time()
	for i := index - medianWindow; i < index; i++ {
		if r.header(i).Time() < time {
			earlier++
		}
	}
	if earlier <= medianWindow/2 {
		return errors.New("its time is not past the median of the eleven blocks before it")
	}
	return nil
}

func (r *run) pin(index int, pin Pin) error {
	r.linked, r.lastPin = index+1, pin.Hash
	if !pin.HasHeight {
		return nil
	}
	offset := r.height(index) - r.firstHeight
	if pin.Height < offset || r.hasHeights && r.height(index) != pin.Height {
		return fmt.Errorf("block %s is trusted as height %d, which the headers before it contradict", pin.Hash, pin.Height)
	}
	r.firstHeight, r.hasHeights = pin.Height-offset, true
	return nil
}

// checkHeights applies the rules that need to know where the run lies.
func (r *run) checkHeights(pins []Pin) error {
	if !r.hasHeights {
		return nil
	}
	for _, pin := range pins {
		if index, inside := r.indexOf(pin.Height); pin.HasHeight && inside && r.header(index).Hash() != pin.Hash {
			return fmt.Errorf("the headers put %s at height %d, and the trusted hash there is %s", r.header(index).Hash(), pin.Height, pin.Hash)
		}
	}
	for i := 1; i < r.length(); i++ {
		if !r.followsDifficultyRules(i) {
			return fmt.Errorf("header %d does not have the difficulty that Bitcoin demands at height %d: the header or a trusted height is wrong",
				r.before+i+1, r.height(i))
		}
	}
	return nil
}

func (r *run) followsDifficultyRules(index int) bool {
	bits, last := r.header(index).bits(), r.header(index-1)
	switch {
	case r.height(index)%retargetPeriod != 0:
		return bits == last.bits()
	case index >= retargetPeriod:
		return bits == last.bits().retarget(last.Time()-r.header(index-retargetPeriod).Time())
	}
	// Without the period's first header, only the bounds of a retarget are known.
	hardest, easiest := last.bits().retarget(0), last.bits().retarget(periodSeconds*maxAdjustment)
	return bits.value().Cmp(hardest.value()) >= 0 && bits.value().Cmp(easiest.value()) <= 0
}
