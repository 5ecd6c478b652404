package dev.slipway.servers.toolchain;

import java.util.List;

/**
 * Which versions of a program will do, how to ask for its version, and where to get it.
 *
 * @param versionLabel a pattern for what precedes the version on its line
 */
record ToolRequirement(
    String program,
    CondaPackage source,
    String oldest,
    String newest,
    String versionLabel,
    List<String> versionArguments) {

  boolean isMetBy(String versionOutput) {
    return ToolVersion.after(versionLabel, versionOutput)
        .filter(version -> version.isBetween(oldest, newest))
        .isPresent();
  }

  ToolRequirement onlyMajor(String major) {
    CondaPackage ofMajor =
        source.version().startsWith(major + ".") ? source : new CondaPackage(source.name(), major);
    return new ToolRequirement(program, ofMajor, major, major, versionLabel, versionArguments);
  }

  String describe() {
    return program + " " + (oldest.equals(newest) ? oldest : oldest + " to " + newest);
  }
}
