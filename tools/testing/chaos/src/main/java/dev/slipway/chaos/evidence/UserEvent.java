package dev.slipway.chaos.evidence;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.apply.ApplyRef;
import java.time.Instant;
import java.util.List;

/**
 * Something that a user did or was told. An entry that permits a deletion is timed before the
 * request is sent, so any earlier deletion is a violation.
 */
public sealed interface UserEvent {
  /** The gateway has answered that it stored this. */
  record Stored(Accepted.Item item) implements UserEvent {}

  record Deleted(ResourceKey key, Instant askedAt, Instant goneAt) implements UserEvent {}

  /** The pool may give up one member: it was made smaller, or a member's host was broken. */
  record MemberMayGo(Instant at) implements UserEvent {}

  /** A claim is bound to a local volume on the Node of this host. */
  record VolumeBound(String name, String host, Instant at) implements UserEvent {}

  record VolumeDeleted(String name, Instant at) implements UserEvent {}

  /** The database lost its commits between these times. */
  record CommitsLost(Instant from, Instant to) implements UserEvent {}

  record Committed(String revision, List<ApplyRef> objects) implements UserEvent {}

  /** Its source no longer declares the object, and never will again. */
  record Withdrawn(ApplyRef object, Instant at) implements UserEvent {}

  /** The object was removed in a mass deletion that nobody approves, so it must stay. */
  record PruneHeld(ApplyRef object) implements UserEvent {}

  /** A release that fails its objective, or for which there is no data. */
  record Unproven(String image) implements UserEvent {}

  /** A resource that cannot become Ready. */
  record NeverReady(ResourceKey key) implements UserEvent {}

  /** A value that must stay in Secrets. */
  record SecretValue(String what, String value) implements UserEvent {}

  /** The gateway's response to a request that held a secret. */
  record Response(String to, String text) implements UserEvent {}
}
