package dev.slipway.chaos.evidence;

import java.time.Instant;

/** One entry of the simulator's record of what has happened to its servers. */
public record RackEvent(String event, String host, Instant time, String cause) {}
