import type { ProgramKind } from '../core/task.js';
import { firstMention, pageFrameworksIn, requestedIn } from '../toolchains/requested.js';

const any = (...forms: string[]): RegExp => new RegExp(forms.join('|'), 'gim');

/** A product is what is asked for only where it is not the object of the program's work ("the log of a web server"). */
const asked = (product: string): string =>
  `(?<!\\b(?:of|from|for|to|on|in|about|against|by|at|if|whether|when|(?:read|pars|fetch|download|scrap|check|monitor|call|ping|test|generat|block|track|crawl|visit|query|queri)(?:e|es|s|ing)?) (?:(?:an?|the|my|our|your|each|any|their) )?(?:[\\w-]+ )?)\\b(?:${product})\\b(?!['’]s| (?:logs?|access|address|URLs?|names?|status|errors?|traffic|visits?|passwords?|blocker|monitor|responses?|keys?)\\b)`;

const toolkit = any(
  '\\b(?:tkinter|pygame|pyglet|pyqt\\d?|pyside\\d?|wxpython|kivy|customtkinter|javafx)\\b',
  '\\b(?:tk (?:window|app|gui)|turtle graphics)\\b',
);
const window = any(
  '\\b(?:GUI|graphical (?:user )?(?:interface|app|application|program|game))\\b',
  asked('desktop (?:app|application|program|tool|game|window)'),
  '\\b(?:opens?|shows?|displays?) an? (?:[\\w-]+ )?window\\b(?! of)|\\bin a window\\b(?! of)|^an? window (?:with|that|showing)\\b',
);
const server = any(
  asked(
    '(?:web|http|rest(?:ful)?|json|graphql|api|tcp|websocket|flask|express|node(?:\\.js)?) (?:server|service|api|backend)',
  ),
  '\\b(?:fastapi|django|fastify|http\\.server|node:http)\\b|\\b(?:flask|express) (?:web )?(?:app|application|site)\\b|\\b(?:using|with|in) (?:flask|express(?:\\.?js)?)(?=[.,;)]|$| (?:and|that|to|for)\\b)',
  '\\b(?:listen(?:s|ing)?|serv(?:es?|ing)|runs?) on (?:port \\d|the port\\b|localhost|127\\.0\\.0\\.1)',
  '\\bcurl .{0,120}(?:localhost|127\\.0\\.0\\.1)',
  '^(?:an?|(?:write|build|create|make) an?) (?:[\\w-]+ )?(?:server|API) (?:that|with|for|which)\\b',
);
const route = /\b(?:GET|POST|PUT|PATCH|DELETE) `?\//g;
const page = any(
  '^(?:(?!of |for |that |to )[\\w-]+ ){1,8}in (?:a single |one |plain |pure )?html5?(?: file)?(?=[.,:;!]|$| (?:with|that|where)\\b)|\\bhtml only\\b',
  '^(?:\\S+ ){0,4}(?:webseite|(?:p[aá]gina|page|siti?[oe]) web|веб-страниц)|^[^。]{0,12}(?:网页|ウェブページ)(?![的のをか])',
  asked('web ?page|web ?site|(?:html|static|landing|single) (?:page|site)|single-page app(?:lication)?'),
  '\\bbrowser(?:-based)? (?:game|app)\\b|\\b(?:runs?|works?|play(?:ed|able)?|game|app) in (?:the|a|my) (?:web )?browser\\b',
  '^(?:[\\w-]+ ){1,4}in (?:the|a|my) (?:web )?browser(?=[.,:]|$| (?:with|where|that)\\b)(?<!\\bopens? .{0,60})',
  '\\bhtml5?(?:,? (?:and |und |et |y )?| ?[/+と、] ?)(?:css|javascript|js)\\b(?! files)|\\bhtml5? canvas\\b',
);
const webApp = any(asked('web(?:-based)? app(?:lication)?'));
const needsBackend = /\b(?:database|sqlite|server|backend|back-end|log ?in|accounts|API)\b/gi;
const takesArguments = any(
  '\\b(?:arguments?|argv|stdin|stdout|standard (?:input|output|error)|subcommands?|exits? (?:with )?(?:code |status )?\\d|exit (?:code|status))\\b(?<!\\b(?:their|an|heated|logical) arguments?)',
  '(?:^|[ `(])--[a-z]',
  '\\b(?:python3?|node|tsx) [\\w./-]+\\.(?:py|[cm]?[jt]s) +[^\\s`]',
);
const terminal =
  /\b(?:command[- ]line|CLI|(?:terminal|console)(?:-based)? (?:program|app|application|tool|game)|in (?:the|a) (?:terminal|console))\b/gi;
const converses = any(
  '\\binteractive(?:ly)?\\b|\\bREPL\\b|\\bmenu-driven\\b|\\b(?:text|numbered|main) menu\\b',
  '\\b(?:asks?|prompts?) (?:the (?:user|player)|me|you|for)\\b|\\bkeeps? asking\\b',
  '\\b(?:user|player)s? (?:types?|enters?|guess(?:es)?)\\b',
);
const servesUsers =
  /\b(?:allows?|lets?|enables?|helps?) (?:the )?(?:users?|players?)\b|\ban? game (?:where|in which)\b/gi;
const prints = /\b(?:prints?|outputs?)\b|^[ \t]*\$ /gim;
const vague =
  /\b(?:game|app|application|software|system|platform|quiz|chatbot|simulator|tracker|manager|planner|organi[sz]er|assistant|editor|users?|players?)\b/gi;

/** The kind of program that a requirement describes. `web-app` is a page or a server, as the language decides. */
export function readKind(text: string): ProgramKind | 'web-app' {
  const says = (cue: RegExp): boolean => firstMention(text, cue) >= 0;
  if (says(toolkit)) return 'window';
  const inTerminal = says(takesArguments) || says(terminal);
  const listens = /\b(?:listen(?:s|ing)?|serves?)\b.{0,60}\bport\b|\bcurl /i.test(text);
  const hasServerFramework = requestedIn(text, {}, ['flask', 'express']).length > 0;
  if ((says(server) || says(route) || hasServerFramework) && (!inTerminal || listens)) return 'server';
  if (!inTerminal) {
    const isPage = says(page) || pageFrameworksIn(text).length > 0;
    if (says(webApp) || isPage) return says(needsBackend) ? 'server' : isPage ? 'page' : 'web-app';
    if (says(window)) return 'window';
  }
  if (says(converses)) return 'interactive';
  if (says(takesArguments)) return 'command';
  if (says(servesUsers)) return 'interactive';
  if (says(prints)) return 'command';
  if (says(terminal)) return /\bgame\b/i.test(text) ? 'interactive' : 'command';
  return says(vague) ? 'interactive' : 'command';
}
