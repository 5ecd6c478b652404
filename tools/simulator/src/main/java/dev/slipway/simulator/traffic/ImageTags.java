package dev.slipway.simulator.traffic;

/** Reads the word at the end of an image's tag, which tells a simulated Pod how to behave. */
public final class ImageTags {
  private ImageTags() {}

  /** Returns whether the tag is the word, or ends in a hyphen and the word. */
  public static boolean endsIn(String image, String word) {
    String name = image.split("@", -1)[0];
    int colon = name.lastIndexOf(':');
    return colon > name.lastIndexOf('/') && ("-" + name.substring(colon + 1)).endsWith("-" + word);
  }
}
