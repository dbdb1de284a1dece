package strict25519

import (
	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"
)

// A point is in extended coordinates: it stands for (x/z, y/z), and t = xy/z.
type point struct{ x, y, z, t field.Element }

func (p *point) set(q *edwards25519.Point) {
	x, y, z, t := q.ExtendedCoordinates()
	p.x, p.y, p.z, p.t = *x, *y, *z, *t
}

func (p *point) setIdentity() {
	*p = point{}
	p.y.One()
	p.z.One()
}

// normalize divides each point's x and y by its z, with one inversion for all
// (Montgomery's trick). It uses t as scratch space. The curve's addition law is
// complete, so no z is zero.
func normalize(points []point) {
	var product, inverse field.Element
	product.One()
	for i := range points {
		points[i].t = product
		product.Multiply(&product, &points[i].z)
	}
	product.Invert(&product)
	for i := len(points) - 1; i >= 0; i-- {
		p := &points[i]
		inverse.Multiply(&product, &p.t)
		product.Multiply(&product, &p.z)
		p.x.Multiply(&p.x, &inverse)
		p.y.Multiply(&p.y, &inverse)
	}
}

// encodeNormalized returns the encoding of RFC 8032, section 5.1.2.
func (p *point) encodeNormalized() [32]byte {
	encoded := [32]byte(p.y.Bytes())
	encoded[31] |= byte(p.x.IsNegative() << 7)
	return encoded
}

// An addend is an affine point in the form that is cheapest to add.
type addend struct{ yPlusX, yMinusX, xy2d field.Element }

// add adds q to p, or subtracts it, in seven multiplications (Hisil, Wong,
// Carter and Dawson, "Twisted Edwards curves revisited", section 3.1).
func (p *point) add(q *addend, subtract bool) {
	var a, b, c, d, e, f, g, h field.Element
	plus, minus, sum, difference := &q.yPlusX, &q.yMinusX, &g, &f
	if subtract {
		plus, minus, sum, difference = minus, plus, difference, sum
	}
	a.Multiply(a.Subtract(&p.y, &p.x), minus)
	b.Multiply(b.Add(&p.y, &p.x), plus)
	c.Multiply(&p.t, &q.xy2d)
	d.Add(&p.z, &p.z)
	e.Subtract(&b, &a)
	h.Add(&b, &a)
	sum.Add(&d, &c)
	difference.Subtract(&d, &c)
	p.x.Multiply(&e, &f)
	p.y.Multiply(&g, &h)
	p.z.Multiply(&f, &g)
	p.t.Multiply(&e, &h)
}

// A table holds [(j+1) * 256^i]P at [i][j], so that any multiple of P is a sum
// of 32 entries or their negatives, with no doubling. It takes 480 KiB.
type table [32][128]addend

func (t *table) fill(p *edwards25519.Point) {
	twiceD := twiceCurveConstant()
	var row [len(t[0])]point
	var base, multiple edwards25519.Point
	base.Set(p)
	for i := range t {
		multiple.Set(edwards25519.NewIdentityPoint())
		for j := range row {
			row[j].set(multiple.Add(&multiple, &base))
		}
		base.Double(&multiple)
		normalize(row[:])
		for j := range row {
			x, y, entry := &row[j].x, &row[j].y, &t[i][j]
			entry.yPlusX.Add(y, x)
			entry.yMinusX.Subtract(y, x)
			entry.xy2d.Multiply(entry.xy2d.Multiply(x, y), twiceD)
		}
	}
}

// twiceCurveConstant returns 2d, where d = -121665/121666.
func twiceCurveConstant() *field.Element {
	d := new(field.Element).One()
	d.Invert(d.Mult32(d, 121666))
	return d.Negate(d.Mult32(d, 2*121665))
}

// addMultiple adds [scalar]P to sum. A scalar is below 2^253, so the last digit
// leaves no carry.
func (t *table) addMultiple(sum *point, scalar *edwards25519.Scalar) {
	carry := 0
	for i, b := range scalar.Bytes() {
		digit := int(b) + carry
		carry = (digit + 127) >> 8
		digit -= carry << 8
		switch {
		case digit > 0:
			sum.add(&t[i][digit-1], false)
		case digit < 0:
			sum.add(&t[i][-digit-1], true)
		}
	}
}
