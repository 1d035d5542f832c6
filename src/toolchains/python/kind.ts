import type { Files } from '../../core/snapshot.js';
import { withTree } from '../syntax.js';
import { importsOf } from './imports.js';
import { isTest, sourcesOf } from './paths.js';

const windowModules = /^(?:tkinter|turtle|customtkinter|ttkbootstrap|PyQt\d|PySide\d|wx|kivy|pyglet|arcade)$/;
const serverModules = /^(?:flask|fastapi|django|bottle|tornado|starlette|sanic|quart|cherrypy|uvicorn)$/;

function callsIn(text: string): Promise<string[]> {
  return withTree('python', text, (root) =>
    root.descendantsOfType('call').map((call) => {
      const callee = call.childForFieldName('function');
      return (callee?.childForFieldName('attribute') ?? callee)?.text ?? '';
    }),
  );
}

export async function kindOf(all: Files): Promise<'window' | 'server' | null> {
  const sources = sourcesOf(all).filter(([path]) => !isTest(path));
  const tops = (await importsOf(new Map(sources))).map(({ top }) => top);
  const calls = new Set((await Promise.all(sources.map(([, text]) => callsIn(text)))).flat());
  if (tops.some((top) => windowModules.test(top)) || (tops.includes('pygame') && calls.has('set_mode')))
    return 'window';
  const serves = ['serve_forever', 'run_app'].some((name) => calls.has(name));
  const listens = tops.includes('socket') && calls.has('listen') && calls.has('accept');
  return serves || listens || tops.some((top) => serverModules.test(top)) ? 'server' : null;
}
