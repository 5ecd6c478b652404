package dev.slipway.chaos.site;

/** One instance of every service. A side has cables of its own, as if it were one server. */
public enum Side {
  FIRST(""),
  SECOND("-2");

  private final String suffix;

  Side(String suffix) {
    this.suffix = suffix;
  }

  public String process(String service) {
    return service + suffix;
  }

  /** The value of {@code slipway.instance} in this side's processes. */
  String instance() {
    return "local" + suffix;
  }
}
