package dev.slipway.chaos.evidence;

import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.model.Json;
import java.time.Instant;
import java.util.List;

/** One entry of the simulator's record of what has happened to its servers. */
public record SimulatorEvent(String event, String host, Instant time, String cause) {
  public static List<SimulatorEvent> recordOf(ChaosSite site) {
    return List.of(Json.read(site.simulator("GET", "/record", ""), SimulatorEvent[].class));
  }

  public boolean erases() {
    return List.of("wipe", "data-erased").contains(event);
  }

  public boolean erases(String name) {
    return erases() && host.equals(name);
  }
}
