package dev.slipway.cli.gateway;

import dev.slipway.model.Resource;
import dev.slipway.model.event.WatchEvent;

/** What a watch tells its reader. */
public sealed interface Signal {
  /** A resource was added, modified or deleted. */
  record Changed(WatchEvent.Type type, Resource resource) implements Signal {}

  /** Everything that exists on this route has been told. It comes again after each reconnect. */
  record Synced(Route route) implements Signal {}

  /** The connection is down, and is being made again. It comes once for each outage. */
  record Lost(Route route, String why) implements Signal {}
}
