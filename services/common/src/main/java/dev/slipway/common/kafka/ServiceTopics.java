package dev.slipway.common.kafka;

import java.util.List;

/** A bean that names topics which only its service knows of. They are made like the shared ones. */
public interface ServiceTopics {
  List<String> names();
}
