//go:build tools

package main

import (
	"fmt"
	"strconv"
	"time"
)

// noTarget is the target of a row that is measured for information.
const noTarget = 0

// An outcome holds the cells of one row.
type outcome struct {
	ours, peer, ratio, target string
	met                       bool
}

func (o outcome) verdict() string {
	switch {
	case o.target == "":
		return ""
	case o.met:
		return "met"
	default:
		return "**missed**"
	}
}

// speedup compares the times that the same work took. The target is the least ratio.
func speedup(ours, peer time.Duration, peerName string, target float64) outcome {
	ratio := peer.Seconds() / ours.Seconds()
	o := outcome{ours: duration(ours), peer: duration(peer) + " (" + peerName + ")", ratio: figure(ratio) + "×", met: ratio >= target}
	if target != noTarget {
		o.target = fmt.Sprintf("%g×", target)
	}
	return o
}

// within holds a time to a limit.
func within(ours, limit time.Duration) outcome {
	o := outcome{ours: duration(ours), met: ours <= limit}
	if limit != noTarget {
		o.target = "≤ " + duration(limit)
	}
	return o
}

// atMost holds a figure, such as megabytes or requests, to a limit.
func atMost(ours, limit float64, unit string) outcome {
	return bounded(ours, "≤", limit, unit, ours <= limit)
}

// atLeast holds a figure, such as a rate, to a floor.
func atLeast(ours, floor float64, unit string) outcome {
	return bounded(ours, "≥", floor, unit, ours >= floor)
}

func bounded(ours float64, sign string, bound float64, unit string, met bool) outcome {
	o := outcome{ours: figure(ours) + " " + unit, met: met}
	if bound != noTarget {
		o.target = sign + " " + figure(bound) + " " + unit
	}
	return o
}

func duration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return figure(d.Seconds()) + " s"
	case d >= time.Millisecond:
		return figure(d.Seconds()*1e3) + " ms"
	default:
		return figure(d.Seconds()*1e6) + " µs"
	}
}

// figure keeps three digits, or all of those before the point.
func figure(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
