/** The one way to run a program, with the folders and threads that it takes. */
@NullMarked
package dev.slipway.process;

import org.jspecify.annotations.NullMarked;
