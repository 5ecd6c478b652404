package dev.slipway.simulator.metal3;

import java.util.Set;

/** Metal3's state machine: what to do next with one host. */
final class HostStateMachine {
  static final String REGISTERING = "registering";
  static final String INSPECTING = "inspecting";
  static final String PREPARING = "preparing";
  static final String AVAILABLE = "available";
  static final String PROVISIONING = "provisioning";
  static final String PROVISIONED = "provisioned";
  static final String DEPROVISIONING = "deprovisioning";
  static final String POWERING_OFF = "powering off before delete";
  static final String DELETING = "deleting";

  /** What an annotation or a deletion asks for. */
  enum Request {
    PAUSE,
    DETACH,
    REBOOT,
    HOLD_OFF,
    DELETE
  }

  /** A host as it is seen. A URL is empty where there is no image. */
  record Host(
      String state,
      boolean failed,
      boolean online,
      boolean poweredOn,
      String wantedUrl,
      String writtenUrl,
      Set<Request> requests) {
    boolean asks(Request request) {
      return requests.contains(request);
    }
  }

  sealed interface Step {}

  /** Nothing to do but report the power. */
  record Idle() implements Step {}

  /** Not even the status is written. */
  record Ignore() implements Step {}

  record Detach() implements Step {}

  record Enter(String state) implements Step {}

  record Inspect() implements Step {}

  record Deploy() implements Step {}

  record TearDown(String then) implements Step {}

  record Power(boolean on) implements Step {}

  record ClearReboot() implements Step {}

  /** From then on, only errorCount tells of the failure while the host is cleaned. */
  record ClearError() implements Step {}

  /** Lets the object be deleted. */
  record Release() implements Step {}

  private HostStateMachine() {}

  static Step next(Host host) {
    if (host.asks(Request.PAUSE)) {
      return new Ignore();
    }
    if (host.asks(Request.DETACH) && Set.of(AVAILABLE, PROVISIONED).contains(host.state())) {
      return host.asks(Request.DELETE) ? new Enter(DELETING) : new Detach();
    }
    if (host.asks(Request.DELETE)) {
      return whileDeleted(host);
    }
    if (host.asks(Request.REBOOT) && Set.of(PROVISIONING, DEPROVISIONING).contains(host.state())) {
      return new ClearReboot();
    }
    return switch (host.state()) {
      case REGISTERING -> new Enter(INSPECTING);
      case INSPECTING -> new Inspect();
      case PREPARING -> new Enter(AVAILABLE);
      case AVAILABLE ->
          host.online() && !host.wantedUrl().isEmpty()
              ? new Enter(PROVISIONING)
              : power(host, host.online());
      case PROVISIONING ->
          host.failed() || host.wantedUrl().isEmpty() ? new Enter(DEPROVISIONING) : new Deploy();
      case PROVISIONED -> whileProvisioned(host);
      case DEPROVISIONING -> host.failed() ? new ClearError() : new TearDown(AVAILABLE);
      default -> new Enter(REGISTERING);
    };
  }

  private static Step whileProvisioned(Host host) {
    if (!host.wantedUrl().equals(host.writtenUrl())) {
      return new Enter(DEPROVISIONING);
    }
    if (host.asks(Request.REBOOT) && !host.poweredOn()) {
      return new ClearReboot();
    }
    return power(host, host.online() && !host.asks(Request.REBOOT) && !host.asks(Request.HOLD_OFF));
  }

  private static Step whileDeleted(Host host) {
    return switch (host.state()) {
      case PROVISIONING, PROVISIONED -> new Enter(DEPROVISIONING);
      case DEPROVISIONING -> new TearDown(POWERING_OFF);
      case POWERING_OFF -> host.poweredOn() ? new Power(false) : new Enter(DELETING);
      case DELETING -> new Release();
      case "", REGISTERING -> new Enter(DELETING);
      default -> new Enter(POWERING_OFF);
    };
  }

  private static Step power(Host host, boolean wanted) {
    return host.poweredOn() == wanted ? new Idle() : new Power(wanted);
  }
}
