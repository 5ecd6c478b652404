package dev.slipway.model.event;

/** The names of Slipway's topics under one prefix. */
public record Topics(String prefix) {
  public static final Topics DEFAULT = new Topics("slipway.");

  public String spec() {
    return prefix + "spec";
  }

  public String childSpec() {
    return prefix + "child-spec";
  }

  public String specReplies() {
    return prefix + "spec-replies";
  }

  public String desiredState() {
    return prefix + "desired-state";
  }

  public String status() {
    return prefix + "status";
  }

  public String applyResults() {
    return prefix + "apply-results";
  }

  public String deadLetter() {
    return prefix + "dead-letter";
  }

  public String questions() {
    return prefix + "questions";
  }

  public String answers() {
    return prefix + "answers";
  }

  /**
   * Holds no records: its partitions are the shards that each service's consumer group hands out.
   */
  public String shards() {
    return prefix + "shards";
  }
}
