// Package store keeps a ledger in a file that other processes may be using.
package store
