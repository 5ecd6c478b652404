package dev.slipway.chaos.work;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.apply.ApplyRef;
import java.time.Instant;
import java.util.List;

/**
 * One line of the users' journal. The time of whatever permits a deletion is taken before it is
 * asked for, so an earlier deletion was Slipway's own idea.
 */
public sealed interface Entry {
  /** The gateway has answered that it stored this. */
  record Stored(Accepted.Item item) implements Entry {}

  record Deleted(ResourceKey key, Instant askedAt, Instant goneAt) implements Entry {}

  /** The pool may give up one member: it was made smaller, or a member's host was broken. */
  record MemberSpared(Instant at) implements Entry {}

  /** A claim is bound to a local volume on the Node of this host. */
  record VolumeBound(String name, String host, Instant at) implements Entry {}

  record VolumeDeleted(String name, Instant at) implements Entry {}

  /** The database lost what it took in between these times. */
  record WentBack(Instant from, Instant to) implements Entry {}

  record Committed(String revision, List<ApplyRef> objects) implements Entry {}

  /** Its source no longer declares the object, and never will again. */
  record Withdrawn(ApplyRef object, Instant at) implements Entry {}

  /** It was withdrawn in a way that looks like an accident, and nobody approves. */
  record Guarded(ApplyRef object) implements Entry {}

  /** A release that fails its objective, or for which there is no data. */
  record Unproven(String image) implements Entry {}

  /** A resource that cannot become Ready. */
  record Stranded(ResourceKey key) implements Entry {}

  /** A value that must stay in Secrets. */
  record Confided(String what, String value) implements Entry {}

  /** What the gateway has said to a request that held a secret. */
  record Answered(String to, String text) implements Entry {}
}
