package dev.slipway.cli.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.exceptionfactory.jagged.RecipientStanzaReader;
import com.exceptionfactory.jagged.RecipientStanzaWriter;
import com.exceptionfactory.jagged.UnsupportedRecipientStanzaException;
import com.exceptionfactory.jagged.framework.armor.ArmoredDecryptingChannelFactory;
import com.exceptionfactory.jagged.framework.stream.StandardDecryptingChannelFactory;
import com.exceptionfactory.jagged.framework.stream.StandardEncryptingChannelFactory;
import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import com.exceptionfactory.jagged.x25519.X25519RecipientStanzaReaderFactory;
import com.exceptionfactory.jagged.x25519.X25519RecipientStanzaWriterFactory;
import dev.slipway.cli.failure.CommandFailure;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.List;

/** Encryption in the format of age, with X25519 keys. No message quotes a key. */
final class AgeEncryption {
  private static final String BINARY = "age-encryption.org/";
  private static final String ARMORED = "-----BEGIN AGE ENCRYPTED FILE-----";
  private static final int LARGEST_KEY_FILE = 1 << 20;

  private AgeEncryption() {}

  /** The public keys to encrypt to. With none, nothing is encrypted. */
  record Recipients(List<RecipientStanzaWriter> keys) {
    static Recipients of(List<String> publicKeys) {
      return new Recipients(publicKeys.stream().map(AgeEncryption::recipient).toList());
    }

    OutputStream encrypt(OutputStream file) throws IOException {
      if (keys.isEmpty()) {
        return file;
      }
      try {
        return Channels.newOutputStream(
            new StandardEncryptingChannelFactory()
                .newEncryptingChannel(Channels.newChannel(file), keys));
      } catch (GeneralSecurityException e) {
        throw new CommandFailure("--recipient: cannot encrypt to this key: " + e.getMessage());
      }
    }
  }

  /** The secret keys to decrypt with. With none, the file must not be encrypted. */
  record Identities(List<RecipientStanzaReader> keys) {
    static Identities in(List<Path> files) {
      return new Identities(files.stream().flatMap(file -> identitiesIn(file).stream()).toList());
    }

    /** The caller closes {@code raw}. Only a read to the end shows that nothing was cut off. */
    InputStream decrypt(InputStream raw, Path name) throws IOException, GeneralSecurityException {
      InputStream file = new BufferedInputStream(raw);
      file.mark(ARMORED.length());
      String start = new String(file.readNBytes(ARMORED.length()), ISO_8859_1);
      file.reset();
      if (!start.startsWith(BINARY) && !start.equals(ARMORED)) {
        if (!keys.isEmpty()) {
          throw new CommandFailure(name + " is not encrypted with age, and takes no --identity.");
        }
        return file;
      }
      if (keys.isEmpty()) {
        throw new CommandFailure(name + " is encrypted. Name the file of its key with --identity.");
      }
      var format =
          start.equals(ARMORED)
              ? new ArmoredDecryptingChannelFactory()
              : new StandardDecryptingChannelFactory();
      try {
        return Channels.newInputStream(
            format.newDecryptingChannel(Channels.newChannel(file), keys));
      } catch (UnsupportedRecipientStanzaException e) {
        throw new CommandFailure(name + " was not encrypted to any key that --identity names.");
      } catch (BufferUnderflowException e) {
        throw new GeneralSecurityException("it ends within its header", e);
      }
    }
  }

  /** A key that lives in memory alone, so that a working file is of no use to anyone else. */
  record ThrowawayKey(Recipients recipient, Identities identity) {
    static ThrowawayKey generate() throws GeneralSecurityException {
      KeyPair pair = new X25519KeyPairGenerator().generateKeyPair();
      return new ThrowawayKey(
          Recipients.of(List.of(pair.getPublic().toString())),
          new Identities(
              List.of(
                  X25519RecipientStanzaReaderFactory.newRecipientStanzaReader(
                      pair.getPrivate().toString()))));
    }
  }

  private static RecipientStanzaWriter recipient(String key) {
    try {
      return X25519RecipientStanzaWriterFactory.newRecipientStanzaWriter(key);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new CommandFailure(
          "--recipient: give an X25519 public key, age1 and 58 more characters, as \"age-keygen -y KEYFILE\" prints it");
    }
  }

  private static List<RecipientStanzaReader> identitiesIn(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      List<RecipientStanzaReader> keys =
          new String(in.readNBytes(LARGEST_KEY_FILE), ISO_8859_1)
              .lines()
              .map(String::strip)
              .filter(line -> !line.isEmpty() && !line.startsWith("#"))
              .map(line -> identity(line, file))
              .toList();
      if (keys.isEmpty()) {
        throw new CommandFailure("--identity: " + file + " holds no key");
      }
      return keys;
    } catch (IOException e) {
      throw new CommandFailure(
          file.toString().contains("AGE-SECRET-KEY-1")
              ? "--identity: name the key's file, not the key, since others can read a command line"
              : "--identity: cannot read " + file);
    }
  }

  private static RecipientStanzaReader identity(String line, Path file) {
    try {
      return X25519RecipientStanzaReaderFactory.newRecipientStanzaReader(line);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new CommandFailure(
          "--identity: " + file + " has a line that is not an X25519 key of age-keygen");
    }
  }
}
