package dev.slipway.common.loop;

import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a service remembers of one resource. */
@Entity
@Table(name = "resource_state")
class StateRow {
  @Id String resourceKey;
  String uid;
  int shard;
  @Nullable String status;
  long statusSequence;
  @Nullable String progress;
  @Nullable String approvedDigest;
  @Nullable String resultDigest;
  @Nullable String seen;

  StateRow() {}

  StateRow(
      ResourceKey key, int shard, SavedState saved, long statusSequence, ObservedSequences seen) {
    Status reported = saved.status();
    this.resourceKey = key.toString();
    this.uid = saved.uid();
    this.shard = shard;
    this.status = reported == null ? null : Json.text(reported);
    this.statusSequence = statusSequence;
    this.progress = saved.progress();
    this.approvedDigest = saved.approvedDigest();
    this.resultDigest = saved.resultDigest();
    this.seen = Json.text(seen);
  }

  Optional<ObservedSequences> seen() {
    return Optional.ofNullable(seen).map(json -> Json.read(json, ObservedSequences.class));
  }

  SavedState saved() {
    return new SavedState(
        uid,
        status == null ? null : Json.read(status, Status.class),
        progress,
        approvedDigest,
        resultDigest);
  }
}
