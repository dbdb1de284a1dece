// Package forgery holds only tests. They anchor honest and dishonest series of
// records on a real node, and check what the verifier makes of each, through
// that node and from evidence files.
package forgery
