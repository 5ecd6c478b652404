package dev.slipway.cli.gateway;

import dev.slipway.model.Resource;
import dev.slipway.model.event.WatchEvent;

/** What a watch tells its reader. */
public sealed interface WatchUpdate {
  /** A resource was added, modified or deleted. */
  record Changed(WatchEvent.Type type, Resource resource) implements WatchUpdate {}

  /** The initial list is complete. It comes again after each reconnect. */
  record Synced(ApiPath route) implements WatchUpdate {}

  /** The connection is down, and is being made again. It comes once for each outage. */
  record Lost(ApiPath route, String why) implements WatchUpdate {}
}
