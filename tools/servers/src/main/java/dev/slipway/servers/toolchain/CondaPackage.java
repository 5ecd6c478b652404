package dev.slipway.servers.toolchain;

/** A package of conda-forge, at one version. */
record CondaPackage(String name, String version) {
  String spec() {
    return name + "=" + version;
  }
}
