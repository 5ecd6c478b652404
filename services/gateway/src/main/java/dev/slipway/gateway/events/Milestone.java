package dev.slipway.gateway.events;

import dev.slipway.model.event.ResourceEvent;

/**
 * How one aspect of a resource stands, such as its readiness. It is an event when it is first seen.
 *
 * @param identity differs when there is news, and not when only the message does
 */
record Milestone(ResourceEvent.Type type, String reason, String message, String identity) {
  Milestone(ResourceEvent.Type type, String reason, String message) {
    this(type, reason, message, type + " " + reason);
  }

  /** The same, but news again whenever this changes. */
  Milestone per(Object circumstance) {
    return new Milestone(type, reason, message, identity + " " + circumstance);
  }
}
