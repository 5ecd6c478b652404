package dev.slipway.servers.toolchain;

import dev.slipway.servers.Digest;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.process.ShortCommand;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Asks programs for their version, and remembers each answer until the program's file changes. */
record VersionCheck(Path answers) {
  private static final byte[] ELF = {0x7f, 'E', 'L', 'F'};

  boolean fits(Path program, ToolRequirement requirement) {
    try {
      return answer(program, requirement).filter(requirement::isMetBy).isPresent();
    } catch (IOException unreadable) {
      return false;
    }
  }

  private Optional<String> answer(Path program, ToolRequirement requirement) throws IOException {
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(requirement.versionArguments());
    Path real = program.toRealPath();
    // A script, or one program under many names, can hand over to another version each time.
    if (!isCompiled(real) || !real.endsWith(requirement.program())) {
      return ShortCommand.output(command);
    }
    Path file = answers.resolve(Digest.ofFile(real));
    if (Files.isReadable(file)) {
      return PrivateFiles.read(file);
    }
    Optional<String> answer = ShortCommand.output(command);
    try {
      answer.ifPresent(text -> PrivateFiles.write(file, text));
    } catch (ServerException readOnlyCache) {
      // The next look-up asks again.
    }
    return answer;
  }

  private static boolean isCompiled(Path program) throws IOException {
    try (InputStream in = Files.newInputStream(program)) {
      return Arrays.equals(in.readNBytes(ELF.length), ELF);
    }
  }
}
