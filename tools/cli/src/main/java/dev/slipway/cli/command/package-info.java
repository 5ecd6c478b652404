/** The base classes and options that the commands in the packages below share. */
@NullMarked
package dev.slipway.cli.command;

import org.jspecify.annotations.NullMarked;
