package vector

// GatherTile is [Span.LoadRows] for rows that start at any eight offsets in data.
func (u *Unit) GatherTile(d *Register, data []byte, rows *[8]int32, transposed bool) {
	for _, offset := range rows {
		_ = data[offset:][15]
	}
	low, _ := d.Overwrite()
	if host.loadRows(low, &data[0], rows); transposed {
		host.transposeHalves(low, low)
	}
}
