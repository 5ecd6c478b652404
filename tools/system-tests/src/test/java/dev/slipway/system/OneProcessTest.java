package dev.slipway.system;

import java.util.List;

class OneProcessTest extends MainJob {
  @Override
  String layoutFlag() {
    return "--no-split";
  }

  @Override
  List<String> serviceProcesses() {
    return List.of("all-in-one");
  }
}
