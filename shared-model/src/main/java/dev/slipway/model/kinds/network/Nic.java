package dev.slipway.model.kinds.network;

import java.util.regex.Pattern;

/**
 * A network card that inspection found.
 *
 * @param name its name during inspection, which Talos may not use
 * @param mac its MAC address, in lower case
 * @param boot the host boots from it
 */
public record Nic(String name, String mac, boolean boot) {
  private static final Pattern MAC = Pattern.compile("\\p{XDigit}{2}(:\\p{XDigit}{2}){5}");

  public static boolean isMac(String text) {
    return MAC.matcher(text).matches();
  }

  boolean answersTo(String given) {
    return name.equals(given) || mac.equalsIgnoreCase(given);
  }
}
