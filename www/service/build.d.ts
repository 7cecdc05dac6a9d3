declare const VERSION: string;
/** Every file of the site, relative to it. */
declare const FILES: string[];
/** The fonts among them, which are stored only once they are used. */
declare const ON_DEMAND: string[];
