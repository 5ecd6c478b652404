package dev.slipway.cli.progress;

import java.time.Duration;

/**
 * What is shown of one resource.
 *
 * @param phase empty until the gateway has told of the resource
 * @param changedAfter how long into the wait it came to stand like this
 */
public record Row(String name, String phase, Standing standing, Duration changedAfter) {
  boolean reached() {
    return standing instanceof Standing.Reached;
  }

  boolean failed() {
    return standing instanceof Standing.Failed;
  }
}
