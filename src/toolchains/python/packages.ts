import type { Files } from '../../core/snapshot.js';
import { requestedIn } from '../requested.js';
import { type Import, importsOf, isStandard, localModules, ownFileNames } from './imports.js';

/** Imports whose package has another name in the registry. */
const registryNames = new Map(
  `PIL:pillow cv2:opencv-python sklearn:scikit-learn skimage:scikit-image yaml:pyyaml bs4:beautifulsoup4
  dateutil:python-dateutil dotenv:python-dotenv docx:python-docx pptx:python-pptx jwt:pyjwt jose:python-jose
  serial:pyserial usb:pyusb Crypto:pycryptodome Cryptodome:pycryptodomex OpenSSL:pyopenssl OpenGL:pyopengl fitz:pymupdf
  magic:python-magic slugify:python-slugify psycopg2:psycopg2-binary MySQLdb:mysqlclient mysql:mysql-connector-python
  attr:attrs wx:wxpython gi:pygobject git:gitpython github:pygithub telegram:python-telegram-bot discord:discord-py
  speech_recognition:speechrecognition mpl_toolkits:matplotlib pylab:matplotlib pkg_resources:setuptools zmq:pyzmq
  socketio:python-socketio engineio:python-engineio websocket:websocket-client multipart:python-multipart dns:dnspython
  rest_framework:djangorestframework corsheaders:django-cors-headers bson:pymongo nacl:pynacl grpc:grpcio vlc:python-vlc
  barcode:python-barcode fpdf:fpdf2 win32api:pywin32 win32com:pywin32 win32con:pywin32 win32gui:pywin32 paho:paho-mqtt
  ruamel:ruamel-yaml argon2:argon2-cffi chess:chess Xlib:python-xlib Bio:biopython cairo:pycairo _pytest:pytest
  googleapiclient:google-api-python-client google.protobuf:protobuf google.genai:google-genai google.auth:google-auth
  google.oauth2:google-auth google.generativeai:google-generativeai google.cloud.storage:google-cloud-storage`
    .split(/\s+/)
    .map((pair) => pair.split(':') as [string, string]),
);

/** Python 2's names for standard modules. Whatever a registry holds under them is not what was meant. */
export const python2Names = new Set(
  `Tkinter ttk tkMessageBox tkFileDialog tkSimpleDialog tkFont ConfigParser Queue StringIO cStringIO cPickle urllib2
  urlparse httplib BaseHTTPServer SimpleHTTPServer SocketServer sqlite`.split(/\s+/),
);

export function normalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

export function isValidName(name: string): boolean {
  return (
    name.length <= 200 &&
    /^[a-z0-9](?:[\w.-]*[a-z0-9])?$/i.test(name) &&
    !/\.(?:whl|zip|tar|gz|tgz|bz2|xz)$/i.test(name)
  );
}

function registryName({ module, top, names }: Import): string {
  const parts = [...module.split('.'), ...names.slice(0, 1)];
  const mapped = parts.map((_, index) => registryNames.get(parts.slice(0, index + 1).join('.'))).findLast(Boolean);
  return mapped ?? normalName(top);
}

export async function dependencies(files: Files): Promise<string[]> {
  const local = localModules(files);
  const isForeign = (top: string): boolean =>
    top !== '' && !isStandard(top) && !local.has(top) && !ownFileNames.has(top) && !python2Names.has(top);
  const needed = (await importsOf(files)).filter((each) => !each.optional && isForeign(each.top));
  return [...new Set(needed.map(registryName))].filter(isValidName).sort();
}

const distinct = {
  ...Object.fromEntries(
    `aiohttp customtkinter django fastapi flask-cors flask-login flask-sqlalchemy httpx jinja2 kivy lxml matplotlib networkx
    nltk numpy openpyxl plotly pydantic pygame pyglet pyqt5 pyqt6 pyside6 pyyaml reportlab scikit-learn scipy seaborn
    sqlalchemy streamlit sympy tqdm uvicorn wxpython`
      .split(/\s+/)
      .map((name) => [name, name]),
  ),
  beautifulsoup4: 'beautiful ?soup4?|bs4',
  'opencv-python': 'opencv',
};
const ordinary = ['flask', 'bottle', 'click', 'pandas', 'pillow', 'requests', 'rich', 'textual', 'tornado', 'typer'];

export function requested(requirement: string): string[] {
  return requestedIn(requirement, distinct, ordinary);
}
