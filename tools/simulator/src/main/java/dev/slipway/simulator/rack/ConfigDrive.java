package dev.slipway.simulator.rack;

/** What Metal3 writes beside the image. Either part may be empty. */
public record ConfigDrive(String userData, String hostname) {
  public static final ConfigDrive NONE = new ConfigDrive("", "");

  @Override
  public String toString() {
    return "ConfigDrive[" + hostname + "]";
  }
}
