const url = new URL(process.argv[3], process.argv[2]);
url.hash = '';
console.log(url.href);
