package search

// ReachedCap reports whether the two-hour cap cut a run. The service reports that
// as it does any passing fault, in words that can't be relied on.
func (e Execution) ReachedCap() bool {
	return e.Result != Success && e.Result != PersistentFailure && e.End.Sub(e.Start) >= EarliestCut
}

// StoodStill reports whether a run ended where it began in its source.
func (e Execution) StoodStill() bool { return e.FinalState != "" && e.FinalState == e.InitialState }
