package index

import (
	"cmp"
	"maps"
	"slices"
)

// spareShards is how many shards an index may have beyond what its size needs.
// Each costs every search a little; with fewer, updates re-index more.
const spareShards = 10

// compact adds the files of wasteful shards to the stale ones. Indexing them
// again from source takes the place of merging, and costs about as much.
func (r *refresh) compact() {
	for _, i := range r.stale {
		r.entries[i] = entry{}
	}
	live := liveWeights(r.entries)
	total, retired := 0, map[shardID]bool{}
	for id, weight := range live {
		total += weight
		dead := r.shards[id].weight - weight
		// What is dead may hold a value that has just become a secret.
		retired[id] = dead > weight/5 || dead > 0 && r.stored.masking != r.masking
	}
	kept := slices.DeleteFunc(slices.Collect(maps.Keys(live)), func(id shardID) bool { return retired[id] })
	if len(kept) >= total*5/4/shardWeight+spareShards {
		// Taking shards only while they are no bigger than the sum so far
		// doubles a file's shard each time that it is indexed again.
		slices.SortFunc(kept, func(a, b shardID) int { return cmp.Compare(live[a], live[b]) })
		sum := 0
		for n, id := range kept {
			if n >= 2 && (live[id] > sum || sum+live[id] > shardWeight) {
				break
			}
			retired[id], sum = true, sum+live[id]
		}
	}
	for i := range r.entries {
		if retired[r.entries[i].shard] {
			r.entries[i] = entry{}
			r.stale = append(r.stale, i)
		}
	}
}

// liveWeights sums up, for each shard, the entries that it speaks for.
func liveWeights(entries []entry) map[shardID]int {
	live := map[shardID]int{}
	for i := range entries {
		if e := &entries[i]; e.shard != 0 {
			live[e.shard] += e.weight
		}
	}
	return live
}
